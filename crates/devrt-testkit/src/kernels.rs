//! The benchmark kernels in `benches/kernels`: builds each for a contender and counts its cost.
//!
//! Every figure here is exact: counts come from the emulator, and resources from the assembler.
//! For times, run a built kernel on a GPU as `program time`; it prints `microseconds: T`.

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::offload::{
    AMD, Clang, Config, Executable, Failure, NVIDIA, Optimisation, Runtime, Workshop, joined,
    output_of, succeed,
};
use crate::parts::checkout;

pub const KERNELS: [&str; 10] = [
    "empty", "triad", "stencil", "dot", "moments", "rows", "regions", "dynamic", "escaping",
    "lookup",
];

/// One way to get a kernel onto a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    Ours(Optimisation),
    Upstream(Clang, Optimisation),
    /// The hand-tuned twin, which is the limit.
    Cuda,
}

impl Contender {
    pub const ALL: [Self; 7] = [
        Self::Ours(Optimisation::O3),
        Self::Upstream(Clang::V22, Optimisation::O3),
        Self::Upstream(Clang::V19, Optimisation::O3),
        Self::Ours(Optimisation::Lto),
        Self::Upstream(Clang::V22, Optimisation::Lto),
        Self::Upstream(Clang::V19, Optimisation::Lto),
        Self::Cuda,
    ];

    /// `None` for the twin, which is no OpenMP program.
    pub fn config(self) -> Option<Config> {
        match self {
            Self::Ours(level) => Some(Config::new(Clang::V22, level)),
            Self::Upstream(clang, level) => {
                Some(Config::new(clang, level).runtime(Runtime::Upstream))
            }
            Self::Cuda => None,
        }
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |level| match level {
            Optimisation::Lto => "LTO",
            other => other.flags()[0],
        };
        match *self {
            Self::Ours(level) => write!(f, "devrt {}", name(level)),
            Self::Upstream(clang, level) => write!(f, "LLVM {} {}", clang as u8, name(level)),
            Self::Cuda => write!(f, "CUDA"),
        }
    }
}

/// What a kernel occupies: registers and stack bytes per thread, and shared bytes per block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub registers: u64,
    pub shared: u64,
    pub stack: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// The program's own measure of its problem; for a plain loop, its iterations.
    pub size: u64,
    pub threads_per_block: u64,
    pub warp_instructions: u64,
    pub barriers: u64,
    pub atomics: u64,
    pub resources: Resources,
}

/// Links `kernel` for `arch`, with the assembler's report among its messages.
pub fn build(
    workshop: &Workshop,
    kernel: &str,
    contender: Contender,
    arch: &'static str,
) -> Result<Executable, Failure> {
    if let Some(config) = contender.config() {
        return build_with(workshop, kernel, config.arch(arch), &[]);
    }
    let folder = workshop.temporary_folder();
    let cubin = folder.path().join("twin.cubin");
    let mut nvcc = Command::new(Clang::V22.cuda().join("bin/nvcc"));
    nvcc.args(["-cubin", "-lineinfo", "-Xptxas=-v", "-arch", arch]);
    let (_, report) = output_of(nvcc.arg(source(kernel, "cu")).arg("-o").arg(&cubin))?;

    let config = Config::new(Clang::V22, Optimisation::O3).arch(arch);
    let mut clang = Command::new(config.clang.program());
    clang.args(["-O3", "-std=gnu23", "-DCUBIN=\"twin.cubin\""]);
    clang
        .arg(joined("--embed-dir=", folder.path()))
        .arg(source(kernel, "c"));
    let mut built = workshop.link(config, clang)?;
    built.messages += &report;
    Ok(built)
}

/// The same for the OpenMP version alone, with further compiler flags.
pub fn build_with(
    workshop: &Workshop,
    kernel: &str,
    config: Config,
    flags: &[&OsStr],
) -> Result<Executable, Failure> {
    let source = source(kernel, "c");
    let report = ["-Xoffload-linker", "--verbose"].map(OsStr::new);
    workshop.compile(config, [&[source.as_ref()], &report[..], flags].concat())
}

/// Builds `kernel` and runs it on the emulator, where it checks its own result.
pub fn measure(workshop: &Workshop, kernel: &str, contender: Contender) -> Result<Cost, Failure> {
    cost_of(workshop, &build(workshop, kernel, contender, NVIDIA)?)
}

pub fn cost_of(workshop: &Workshop, built: &Executable) -> Result<Cost, Failure> {
    // No seed: the order of warps, and with it the time spent in spin loops, is then the plain one.
    let run = workshop.launch(built, None, |_| {})?.checked()?;
    let [launch] = &run.launches[..] else {
        return Err(format!("{} launches, not one", run.launches.len()));
    };
    Ok(Cost {
        size: number_after(&run.stdout, "size:").unwrap_or(0),
        threads_per_block: launch.block[0].into(),
        warp_instructions: launch.warp_instructions,
        barriers: launch.barriers,
        atomics: launch.atomics,
        resources: nvidia_resources(&built.messages, &launch.kernel)?,
    })
}

/// Reads a kernel's last report from `nvlink --verbose` or `ptxas -v`, which leave out what is 0.
fn nvidia_resources(messages: &str, kernel: &str) -> Result<Resources, Failure> {
    let report = messages
        .rsplit("Function properties for ")
        .find(|report| report.trim_start_matches('\'').starts_with(kernel))
        .ok_or_else(|| format!("no report on {kernel} in:\n{messages}"))?;
    let before = |unit| {
        let (head, _) = report.split_once(unit)?;
        head.split_whitespace().next_back()?.parse().ok()
    };
    Ok(Resources {
        registers: before("registers").ok_or("no count of registers")?,
        shared: before("bytes smem").unwrap_or(0),
        stack: before("bytes stack").or(before("stack,")).unwrap_or(0),
    })
}

/// Links `kernel` for gfx90a and reads its code object's notes. Registers are the vector ones.
pub fn amd_resources(
    workshop: &Workshop,
    kernel: &str,
    config: Config,
) -> Result<Resources, Failure> {
    let built = workshop.compile(config.arch(AMD[0]), [source(kernel, "c")])?;
    let tool = |name: &str, arguments: &[&str]| {
        let mut command = Command::new(format!("llvm-{name}-22"));
        succeed(command.args(arguments).current_dir(built.folder()))
    };
    let section = ["-Obinary", "-j.llvm.offloading", "program", "images"];
    tool("objcopy", &section)?;
    tool(
        "offload-binary",
        &["images", "--image=file=code,kind=openmp"],
    )?;
    let notes = tool("readelf", &["--notes", "code"])?;
    let field = |key| number_after(&notes, key).ok_or_else(|| format!("no {key} in:\n{notes}"));
    Ok(Resources {
        registers: field(".vgpr_count:")?,
        shared: field(".group_segment_fixed_size:")?,
        stack: field(".private_segment_fixed_size:")?,
    })
}

fn number_after(text: &str, key: &str) -> Option<u64> {
    let (_, tail) = text.split_once(key)?;
    tail.split_whitespace().next()?.parse().ok()
}

pub fn source(kernel: &str, extension: &str) -> PathBuf {
    checkout().join(format!("benches/kernels/{kernel}.{extension}"))
}
