//! Compiles CUDA sources to bitcode with clang, which needs no CUDA installation for that.

use devrt_toolchain::{Arch, Clang, Diagnostic, NO_CUDA, Result, Vendor};

use super::{Language, Manifest, SourceFile, newest_ptx};
use crate::engine::{Artifact, Engine, Headers, Run};
use crate::recipe::Context;

const PRELUDE: &str = include_str!("cuda_prelude.h");

/// A library shares team state between its files this way.
const EXTERN_SHARED: &str = "\
extern __attribute__((shared)) int counter;
__attribute__((device)) int read_counter() { return counter; }
";

/// The spellings that clang has had for relocatable device code; the first did not need any.
const RELOCATABLE: [Option<&str>; 3] = [None, Some("-fcuda-rdc"), Some("-fgpu-rdc")];

/// The flags with which this clang compiles a device library.
pub fn probe(clang: &Clang) -> Result<Vec<String>> {
    let fixed = [
        "--cuda-device-only",
        "-emit-llvm",
        "-nocudainc",
        "-nocudalib",
        NO_CUDA,
    ];
    let mut flags = Vec::from(fixed.map(String::from));
    flags.push(format!("--cuda-feature=+ptx{}", newest_ptx(clang)?));
    let arch = clang
        .architectures()?
        .into_iter()
        .find(|arch| arch.vendor() == Vendor::Nvidia);
    let trial = [
        format!(
            "--cuda-gpu-arch={}",
            arch.unwrap_or(Vendor::Nvidia.oldest())
        ),
        "-S".into(),
    ];

    let mut error = Diagnostic::error(format!(
        "{clang} cannot compile CUDA that uses `extern __shared__` to bitcode"
    ));
    for relocatable in RELOCATABLE {
        let flags: Vec<String> = flags
            .iter()
            .cloned()
            .chain(relocatable.map(String::from))
            .collect();
        match clang.try_compile(
            &[&flags[..], &trial, &Language::Cuda.flags()].concat(),
            EXTERN_SHARED,
        )? {
            Ok(_) => return Ok(flags),
            Err(complaint) => {
                error = error.note(format!(
                    "with {}: {complaint}",
                    relocatable.unwrap_or("no flag")
                ))
            }
        }
    }
    Err(error.help("name another clang with --clang, or leave bitcode out with -D LIBOMPTARGET_NVPTX_ENABLE_BCLIB=OFF"))
}

pub fn compile(
    manifest: &Manifest,
    context: &Context,
    engine: &mut Engine,
    arch: &Arch,
    source: &SourceFile,
) -> Result<Artifact> {
    let clang = &context.toolchain.clang;
    let (file, stem) = (source.artifact(), source.stem());
    let prelude = engine.text("cuda_prelude.h", PRELUDE);
    let run = Run::clang(clang)
        .launched_by(&context.settings.launcher)
        .arg("-c")
        .args(probe(clang)?)
        .arg(format!("--cuda-gpu-arch={arch}"))
        // By default this is a hash of the source's absolute path, and shows in symbol names.
        .arg(format!("-cuid={stem}"))
        .arg("-include")
        .input(&prelude)
        .args(manifest.clang_flags(source, context.settings))
        .input(&file)
        .tracking(Headers::Driver);
    Ok(engine.command(
        format!("compile {} for {arch}", file.file_name()),
        &format!("{arch}/{stem}.bc"),
        run,
    ))
}
