//! Compiles OpenMP sources to bitcode for one architecture.
//!
//! Clang's driver runs its front end twice for each source, first for the host and then for the
//! device. The first run is the same for all of a vendor's architectures, so the two are made
//! separate steps, and steps with equal commands are one step. A launcher or a wrapper script must
//! see every compile, so with either the driver is run as usual. Both ways give the same bytes.

use devrt_toolchain::{Arch, Clang, Digest, Jobs, NO_CUDA, Result, Vendor};

use super::Context;
use crate::engine::{Artifact, Engine, Headers, Run};

/// That pass is for whole programs. With a single dash, ccache would read the option as `-o`.
const NO_OPENMP_OPT: [&str; 2] = ["-mllvm", "--openmp-opt-disable"];

pub struct DeviceCompiler<'a> {
    pub clang: &'a Clang,
    pub arch: &'a Arch,
    pub jobs: Jobs,
    flags: Vec<String>,
    launcher: &'a [String],
}

impl<'a> DeviceCompiler<'a> {
    /// Fails if the driver does not take `flags`, which must include the language.
    pub fn new(
        context: &Context<'a>,
        arch: &'a Arch,
        flags: impl IntoIterator<Item = String>,
    ) -> Result<Self> {
        let clang = &context.toolchain.clang;
        let own = NO_OPENMP_OPT.map(String::from);
        let flags: Vec<String> = device_only(arch)
            .into_iter()
            .chain(own)
            .chain(flags)
            .collect();
        Ok(Self {
            jobs: clang.jobs(&flags)?,
            launcher: &context.settings.launcher,
            clang,
            arch,
            flags,
        })
    }

    /// `stem` tells the source from the recipe's others in the work folder.
    pub fn compile(&self, engine: &mut Engine, source: &Artifact, stem: &str) -> Artifact {
        let name = source.file_name();
        let run = if self.launcher.is_empty() && !self.clang.is_wrapped() {
            let host = engine.command(
                format!("parse {name} for the host"),
                &format!("host/{stem}-{}.bc", Digest::of_parts(&self.jobs.host)),
                front_end(self.clang, &self.jobs.host, source).tracking(Headers::FrontEnd),
            );
            front_end(self.clang, &self.jobs.device, source)
                .arg("-fopenmp-host-ir-file-path")
                .input(&host)
                .tracking(Headers::FrontEnd)
        } else {
            let driver = Run::clang(self.clang).launched_by(self.launcher);
            driver
                .args(&self.flags)
                .input(source)
                .tracking(Headers::Driver)
        };
        let arch = self.arch;
        engine.command(
            format!("compile {name} for {arch}"),
            &format!("{arch}/{stem}.bc"),
            run,
        )
    }
}

pub fn front_end(clang: &Clang, job: &[String], source: &Artifact) -> Run {
    Run::front_end(clang, job)
        .args(["-main-file-name", source.file_name()])
        .input(source)
}

/// The flags for OpenMP device code that needs neither CUDA, nor ROCm, nor a runtime.
pub fn device_only(arch: &Arch) -> Vec<String> {
    let common = ["-c", "-fopenmp", "--offload-device-only", "-nogpulib"];
    let no_cuda = (arch.vendor() == Vendor::Nvidia).then_some(NO_CUDA);
    let flags = common.into_iter().chain(no_cuda).map(String::from);
    flags.chain([format!("--offload-arch={arch}")]).collect()
}

/// Leaves the choice of AMD's code object version to the program, and sets NVIDIA's PTX version.
pub fn target_flags(vendor: Vendor, ptx: u32) -> Vec<String> {
    vec![match vendor {
        Vendor::Nvidia => format!("--cuda-feature=+ptx{ptx}"),
        // With a space after `-Xclang`, sccache would refuse to cache the compile.
        Vendor::Amd => "-Xclang=-mcode-object-version=none".into(),
    }]
}
