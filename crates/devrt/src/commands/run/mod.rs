//! `devrt run`: starts a program on a GPU or the emulator, compiling it first if need be.

mod summary;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use devrt_launch::{Choice, Device, Options, Run, exit_like};
use devrt_toolchain::{Arch, Diagnostic, Result};

use crate::report;

/// Run an offload program on a GPU or the emulator, compiling it first if given sources
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct Args {
    /// The program and its arguments; after sources, only the arguments
    #[arg(last = true, value_name = "PROGRAM|ARGS", required = true)]
    command: Vec<OsString>,

    /// Where to run; `auto` takes a GPU if there is one that suits
    #[arg(long, value_enum, default_value_t = DeviceName::Auto, ignore_case = true)]
    #[arg(env = "DEVRT_DEVICE")]
    device: DeviceName,

    /// The architecture to compile for, or which of a program's to emulate
    #[arg(long)]
    arch: Option<Arch>,

    /// Write the emulator's counts for each launch as JSON; under MPI, one file per rank
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    /// Print the functions and source lines that issue the most instructions
    #[arg(long)]
    profile: bool,

    /// Shuffle warps and blocks, repeatably, to bring out races
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Stop the program after this long, and say where its kernel's threads are
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DeviceName {
    Auto,
    Gpu,
    Emulator,
}

const USAGE: &str = "\
devrt run [OPTIONS] -- PROGRAM [ARGS]...
       devrt run [OPTIONS] SOURCE... [-- ARGS...]";

const EXAMPLES: &str = "\
Examples:
  devrt run saxpy.c                            compile and run
  devrt run -O3 -DN=100 main.cpp grid.cpp -- input.txt
  devrt run --stats stats.json -- ./a.out      count what each launch does
  devrt run --seed 7 --timeout 60 -- ./a.out   try another order of threads
  mpirun -n 4 devrt run --stats stats.json -- ./a.out

Exit status: the program's; 70 after a fault in a kernel; 124 after the timeout.";

pub fn run(args: Args) -> Result<ExitCode> {
    let options = Options {
        device: match args.device {
            DeviceName::Auto => Device::Auto,
            DeviceName::Gpu => Device::Gpu,
            DeviceName::Emulator => Device::Emulator,
        },
        arch: args.arch,
        stats: args.stats,
        profile: args.profile,
        seed: args.seed,
        timeout: args.timeout,
    };
    let (name, arguments) = args.command.split_first().expect("clap requires one");
    let program = devrt_launch::locate(Path::new(name))?;
    let run = Run::new(options.clone(), choose(&options, Some(&program))?)?;
    let mut command = Command::new(program);
    command.arg0(name).args(arguments);

    let outcome = run.start(command)?;
    outcome.diagnostics.iter().for_each(report::diagnostic);
    if options.profile || io::stderr().is_terminal() {
        anstream::eprint!("{}", summary::render(&outcome.summary));
    }
    Ok(exit_like(outcome.status))
}

fn choose(options: &Options, program: Option<&Path>) -> Result<Choice> {
    let choice = Choice::make(options, program)?;
    if options.device == Device::Auto {
        report::diagnostic(&Diagnostic::notice(match &choice {
            Choice::Gpu(gpu) => format!("running on the {} ({})", gpu.name, gpu.arch),
            Choice::Emulator { because } => format!("running on the emulator, since {because}"),
        }));
    }
    Ok(choice)
}

/// Seconds, or a number with one of `timeout`'s suffixes.
fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units.into_iter().find_map(|(suffix, seconds)| {
        Some(text.strip_suffix(suffix)?.trim().parse::<f64>().ok()? * seconds)
    });
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a positive time, such as 30, 2.5s or 10m".into())
}
