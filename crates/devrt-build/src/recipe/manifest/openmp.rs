//! Compiles a library's OpenMP sources, for a GPU and for the host.

use devrt_toolchain::{Arch, Result};

use super::{Manifest, SourceFile, newest_ptx};
use crate::engine::{Artifact, Engine, Headers, Run};
use crate::recipe::Context;
use crate::recipe::openmp::{DeviceCompiler, target_flags};

pub fn compile(
    manifest: &Manifest,
    context: &Context,
    engine: &mut Engine,
    arch: &Arch,
    source: &SourceFile,
) -> Result<Artifact> {
    let clang = &context.toolchain.clang;
    let flags = ["-emit-llvm", "-foffload-lto", "-fvisibility=hidden"]
        .map(String::from)
        .into_iter()
        .chain(clang.known_flags(target_flags(arch.vendor(), newest_ptx(clang)?))?)
        .chain(manifest.clang_flags(source, context.settings));
    Ok(DeviceCompiler::new(context, arch, flags)?.compile(
        engine,
        &source.artifact(),
        &source.stem(),
    ))
}

/// Every target region has a host version, which calls the same functions.
pub fn compile_for_host(
    manifest: &Manifest,
    context: &Context,
    engine: &mut Engine,
    source: &SourceFile,
) -> Artifact {
    let file = source.artifact();
    let run = Run::clang(&context.toolchain.clang)
        .launched_by(&context.settings.launcher)
        .args(["-c", "-fopenmp", "-fPIC"])
        .args(manifest.clang_flags(source, context.settings))
        .input(&file)
        .tracking(Headers::Driver);
    engine.command(
        format!("compile {} for the host", file.file_name()),
        &format!("host/{}.o", source.stem()),
        run,
    )
}
