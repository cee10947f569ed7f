//! A step: one output, made from some inputs by a command or by a function.
//!
//! Commands run in the work folder and every path in them is relative to it. That keeps the names
//! of the output and source folders out of the bitcode, out of the records and out of ccache's keys.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use devrt_toolchain::{Clang, Digest, Nvcc, Result, Tool};

/// The name, in the work folder, of the folder that holds the recipe's sources.
pub const SOURCES: &str = "sources";

/// A file that a step reads or writes, by its path from the work folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Artifact(Arc<str>);

impl Artifact {
    pub(super) fn new(path: &str) -> Self {
        Self(path.into())
    }

    /// A file or folder of the user's, by an absolute path or one from the folder of sources.
    pub fn source(path: &str) -> Self {
        if path.starts_with('/') {
            Self::new(path)
        } else {
            Self::new(&format!("{SOURCES}/{path}"))
        }
    }

    pub fn path(&self) -> &str {
        &self.0
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// How a compiler is asked for the headers that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Headers {
    /// `-MD`, for the drivers of clang and nvcc.
    Driver,
    /// The same, for `clang -cc1`.
    FrontEnd,
    /// One path to a line, for a `clang -cc1` with several sources.
    List,
}

/// Gets what a tool wrote to stdout, and returns the contents of the step's output.
type Summarise = fn(&[u8]) -> Vec<u8>;

/// A command line. The engine ends it with `-o` and a path of its own choice.
pub struct Run {
    pub(super) program: PathBuf,
    pub(super) identity: Digest,
    pub(super) launcher: Vec<String>,
    pub(super) args: Vec<String>,
    pub(super) inputs: Vec<Artifact>,
    pub(super) headers: Option<Headers>,
    pub(super) summarise: Option<Summarise>,
}

impl Run {
    /// `llvm-link` or `opt`.
    pub fn tool(tool: &Tool) -> Result<Self> {
        Ok(Self::new(tool.path.clone(), tool.identity()?))
    }

    pub fn clang(clang: &Clang) -> Self {
        Self::new(clang.path.clone(), clang.identity())
    }

    /// One of the jobs that clang's driver would start, without the driver.
    pub fn front_end(clang: &Clang, job: &[String]) -> Self {
        Self::new(clang.binary().to_owned(), clang.identity()).args(job)
    }

    pub fn nvcc(nvcc: &Nvcc, host_compiler: Digest) -> Self {
        let identity =
            Digest::of_parts([nvcc.identity, host_compiler].map(|part| part.to_string()));
        Self::new(nvcc.path.clone(), identity)
    }

    fn new(program: PathBuf, identity: Digest) -> Self {
        Self {
            program,
            identity,
            launcher: Vec::new(),
            args: Vec::new(),
            inputs: Vec::new(),
            headers: None,
            summarise: None,
        }
    }

    pub fn arg(self, arg: impl ToString) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item: ToString>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.to_string()));
        self
    }

    /// An argument that is a file to be read.
    pub fn input(self, file: &Artifact) -> Self {
        self.arg(file).reads(file)
    }

    pub fn inputs<'a>(self, files: impl IntoIterator<Item = &'a Artifact>) -> Self {
        files.into_iter().fold(self, Self::input)
    }

    /// A file that is read although it is no argument by itself.
    pub fn reads(mut self, file: &Artifact) -> Self {
        self.inputs.push(file.clone());
        self
    }

    /// Makes the step depend on the headers that it turns out to include.
    pub fn tracking(mut self, headers: Headers) -> Self {
        self.headers = Some(headers);
        self
    }

    /// A launcher is trusted not to change the result, so it is no reason to run again.
    pub fn launched_by(mut self, launcher: &[String]) -> Self {
        self.launcher = launcher.to_vec();
        self
    }

    /// Has the tool write to stdout, and keeps only what `summarise` makes of that.
    pub fn summarised_by(mut self, summarise: Summarise) -> Self {
        self.summarise = Some(summarise);
        self
    }
}

/// Gets the contents of a step's inputs, in order, and returns that of its output.
pub(super) type Function = Box<dyn Fn(&[Vec<u8>]) -> Result<Vec<u8>> + Send + Sync>;

pub(super) enum Action {
    Run(Run),
    Compute(Function),
}

pub(super) struct Step {
    pub description: String,
    pub output: Artifact,
    pub inputs: Vec<Artifact>,
    /// The identity of whatever does the work.
    pub tool: Digest,
    /// The digest of everything else that the output depends on.
    pub command: Digest,
    pub action: Action,
}
