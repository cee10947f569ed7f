//! Looks into bitcode with clang alone, since not every clang comes with LLVM's other tools.

use std::path::Path;
use std::process::Command;

use devrt_retarget::Interface;
use devrt_testkit::offload::{Clang, Failure, succeed};

pub fn interface(clang: Clang, bitcode: &Path, arch: &str) -> Result<Interface, Failure> {
    let mut print = back_end(clang, arch);
    print.args(["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o-"]);
    printed_by(print.arg(bitcode))
}

pub fn printed_by(clang: &mut Command) -> Result<Interface, Failure> {
    Interface::read(&succeed(clang)?).map_err(|error| error.to_string())
}

/// A clang that takes bitcode for `arch`, with no OpenMP and no libraries of its own.
pub fn back_end(clang: Clang, arch: &str) -> Command {
    let mut command = Command::new(clang.program());
    if arch.starts_with("gfx") {
        command.args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={arch}")]);
    } else {
        command.args(["--target=nvptx64-nvidia-cuda", &format!("-march={arch}")]);
        command.arg(format!("--cuda-path={}", clang.cuda().display()));
    }
    command.args(["-nogpulib", "-w"]);
    command
}
