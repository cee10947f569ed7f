//! The functions that a module of LLVM IR defines and declares, with their types.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use devrt_testkit::offload::{Clang, Failure, succeed};

/// By name, a type such as `i32(ptr, i64)`.
pub type Functions = BTreeMap<String, String>;

#[derive(Default)]
pub struct Module {
    /// Only those that other modules can call.
    pub defined: Functions,
    /// Without LLVM's intrinsics.
    pub declared: Functions,
}

impl Module {
    /// Has clang print the bitcode, since not every clang comes with `llvm-dis`.
    pub fn read(clang: Clang, bitcode: &Path, arch: &str) -> Result<Self, Failure> {
        let mut print = back_end(clang, arch);
        print.args(["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o-"]);
        Ok(Self::parse(&succeed(print.arg(bitcode))?))
    }

    pub fn parse(text: &str) -> Self {
        let mut module = Self::default();
        for line in text.lines() {
            let functions = match line.split(' ').take(2).collect::<Vec<_>>()[..] {
                ["define", "internal" | "private"] => continue,
                ["define", _] => &mut module.defined,
                ["declare", _] if !line.contains("@llvm.") => &mut module.declared,
                _ => continue,
            };
            let (result, rest) = line.split_once('@').expect("a function has a name");
            let (name, parameters) = rest.split_once('(').expect("and parameters");
            let (parameters, _) = parameters.rsplit_once(')').expect("which end");
            let signature = format!("{}({})", types(result), types(parameters));
            functions.insert(name.to_owned(), signature);
        }
        module
    }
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

/// The types among a list's attributes and names. Those inside an attribute follow a bracket.
fn types(list: &str) -> String {
    const TYPES: [&str; 10] = [
        "void", "ptr", "i1", "i8", "i16", "i32", "i64", "float", "double", "...",
    ];
    let types = list.split([' ', ',']).filter(|word| TYPES.contains(word));
    types.collect::<Vec<_>>().join(", ")
}
