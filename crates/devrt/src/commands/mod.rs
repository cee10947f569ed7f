//! One module per subcommand, each with an `Args` and a `run`.

mod completions;

use std::process::ExitCode;

use devrt_toolchain::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Completions(args) => completions::run(args),
        }
    }
}
