//! The package that `find_package(devrt)` reads.

use std::env;

use devrt_toolchain::{Arch, Clang};

const TEMPLATE: &str = include_str!("devrtConfig.cmake.in");

pub fn package_text(clang: &Clang, architectures: &[&Arch]) -> String {
    let names: Vec<_> = architectures.iter().map(|arch| arch.name()).collect();
    let executable = env::current_exe().unwrap_or_default();
    let tool_folder = executable.parent().unwrap_or(&executable).to_string_lossy();
    let quoted = tool_folder
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('$', "\\$");
    TEMPLATE
        .replace("@CLANG_MAJOR@", &clang.major.to_string())
        .replace("@ARCHITECTURES@", &names.join(";"))
        .replace("@TOOL_FOLDER@", &quoted)
}
