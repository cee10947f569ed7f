//! `devrt completions`: shell completions and the manual page, from the definition of the arguments.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, io};

use clap::CommandFactory;
use clap_complete::Shell;
use devrt_toolchain::{IoContext, Result};

use crate::{Cli, report};

/// Print a completion script for a shell, or the manual page
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to complete for
    shell: Option<Shell>,

    /// Print the page devrt(1) instead
    #[arg(long)]
    man: bool,

    /// Write devrt.1 and a page for each subcommand into this folder instead
    #[arg(long, value_name = "DIR")]
    man_dir: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  devrt completions bash > ~/.local/share/bash-completion/completions/devrt
  devrt completions --man | man -l -
  devrt completions --man-dir ~/.local/share/man/man1";

pub fn run(args: Args) -> Result<ExitCode> {
    let mut command = Cli::command().disable_help_subcommand(true);
    if let Some(folder) = args.man_dir {
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .cannot("write the manual to", &folder)?;
    } else if let Some(shell) = args.shell {
        // `generate` panics if a write fails, as it does into a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, "devrt", &mut script);
        report::stdout(|out| io::Write::write_all(out, &script))?;
    } else {
        report::stdout(|out| clap_mangen::Man::new(command).render(out))?;
    }
    Ok(ExitCode::SUCCESS)
}
