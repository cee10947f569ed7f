//! What the user has said about tools: programs by name, `CC`, and an LLVM build tree.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::tool::Kind;
use crate::{Diagnostic, Identify, Result, Tool};

/// A program that the user named, by a path or by a name on `PATH`.
#[derive(Clone, Debug)]
pub struct Named {
    pub program: PathBuf,
    /// The option or variable that named it.
    pub by: &'static str,
}

impl Named {
    pub fn locate(&self) -> Result<PathBuf> {
        which::which(&self.program)
            .ok()
            .and_then(|path| std::path::absolute(path).ok())
            .ok_or_else(|| {
                Diagnostic::error(format!("`{}` was not found", self.program.display()))
                    .note(format!("it was named by {}", self.by))
                    .help("give the path of an executable, or a name that is on PATH")
            })
    }

    pub(crate) fn tool(&self, kind: Kind, identify: Identify) -> Result<Tool> {
        Tool::at(
            &self.locate()?,
            kind,
            identify,
            &format!("named by {}", self.by),
        )
    }
}

/// What the user has said about tools. The default says nothing.
#[derive(Clone, Debug, Default)]
pub struct ToolRequest {
    pub clang: Option<Named>,
    pub llvm_link: Option<Named>,
    pub opt: Option<Named>,
    pub llvm_build_dir: Option<PathBuf>,
    /// Whether the build tree's tools are for another machine, if its own files are not to decide.
    pub cross_compiling: Option<bool>,
    /// Stands in for `CC`.
    pub host_compiler: Option<Named>,
    pub identify: Identify,
}

impl ToolRequest {
    pub(crate) fn host_compiler(&self) -> Option<Named> {
        self.host_compiler.clone().or_else(compiler_in_cc)
    }

    /// The build tree, unless its tools are for another machine.
    pub(crate) fn usable_tree(&self) -> Option<&Path> {
        let tree = self.llvm_build_dir.as_deref()?;
        let foreign = self.cross_compiling.unwrap_or_else(|| cross_compiles(tree));
        (!foreign).then_some(tree)
    }
}

/// `CC` may hold a launcher and flags, as in `ccache clang -O2`; only the compiler is wanted.
fn compiler_in_cc() -> Option<Named> {
    let whole = env::var("CC").ok()?;
    let program = if Path::new(&whole).is_file() {
        whole
    } else {
        shlex::split(&whole)?
            .into_iter()
            .take_while(|word| !word.starts_with('-'))
            .last()?
    };
    Some(Named {
        program: program.into(),
        by: "CC",
    })
}

/// CMake keeps this in `CMakeFiles/<version>/CMakeSystem.cmake`, and in its cache if it was told.
fn cross_compiles(tree: &Path) -> bool {
    let versions = fs::read_dir(tree.join("CMakeFiles"))
        .into_iter()
        .flatten()
        .flatten();
    versions
        .map(|entry| entry.path().join("CMakeSystem.cmake"))
        .chain([tree.join("CMakeCache.txt")])
        .filter_map(|file| fs::read_to_string(file).ok())
        .any(|text| text.lines().any(sets_cross_compiling))
}

fn sets_cross_compiling(line: &str) -> bool {
    let line = line.trim().to_uppercase();
    let mut words = line
        .split(['(', ')', ' ', '"', ':', '='])
        .filter(|word| !word.is_empty());
    words.find(|word| *word != "SET") == Some("CMAKE_CROSSCOMPILING")
        && matches!(words.next_back(), Some("TRUE" | "ON" | "YES" | "1"))
}
