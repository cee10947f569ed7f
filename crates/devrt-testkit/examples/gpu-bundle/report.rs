//! Runs everything in the bundle, and prints each result against the expected one.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use devrt_testkit::instructions::{self, TOO_OLD};
use devrt_testkit::offload::{Failure, Run};

use crate::{Benchmark, CONTENTS_FILE, INSTRUCTIONS_FOLDER, Result, Suite};

const TIMEOUT_SECONDS: &str = "300";

struct Session {
    device: &'static str,
    arch: String,
    passed: u32,
    failed: u32,
}

/// Whether everything passed.
pub fn report(device: &'static str) -> Result<bool> {
    let suites: Vec<Suite> = serde_json::from_slice(&fs::read(CONTENTS_FILE)?)?;
    let suite = choose(suites, device)?;
    let mut session = Session {
        device,
        arch: suite.arch,
        passed: 0,
        failed: 0,
    };
    println!("\n== instructions");
    for file in instructions::files(Path::new(INSTRUCTIONS_FOLDER))? {
        let output = session.command("bin/ptx-tests").arg(&file).output()?;
        if output.status.code() == Some(TOO_OLD.into()) {
            println!("not run  {}: it needs a newer GPU", file.display());
        } else {
            session.tell(file.display(), finished(output).checked().map(drop));
        }
    }
    println!("\n== programs");
    for (path, program) in suite.programs {
        let output = session.command(&path).envs(program.env.clone()).output()?;
        session.tell(path.display(), program.judge(finished(output)));
    }
    println!("\n== benchmarks");
    let mut times = Vec::new();
    for benchmark in &suite.benchmarks {
        // The emulator gets the small problem: its time would say nothing about a GPU.
        let mut command = match device {
            "gpu" => session.timed_command(&benchmark.path),
            _ => session.command(&benchmark.path),
        };
        let run = finished(command.output()?).checked();
        times.push(run.as_ref().ok().and_then(microseconds));
        match run {
            // A rival's fault is a result, and no failure of devrt's.
            Err(failure) if benchmark.is_upstream => {
                show("upstream", benchmark.path.display(), &failure)
            }
            _ => session.tell(benchmark.path.display(), run.map(drop)),
        }
    }
    if device == "gpu" {
        print_times(&suite.benchmarks, &times);
    }
    println!("\n{} passed, {} failed", session.passed, session.failed);
    Ok(session.failed == 0)
}

/// The newest suite that `devrt run` accepts for the device.
fn choose(suites: Vec<Suite>, device: &str) -> Result<Suite> {
    let mut refusal = String::new();
    for suite in suites.into_iter().rev() {
        let tried = devrt_run(device, &suite.arch).arg("true").output()?;
        if tried.status.success() {
            println!("devrt's tests for {} on the {device}", suite.arch);
            if device == "gpu" {
                let query = ["--query-gpu=name,driver_version", "--format=csv"];
                Command::new("nvidia-smi").args(query).status()?;
            }
            return Ok(suite);
        }
        refusal = String::from_utf8_lossy(&tried.stderr).into_owned();
    }
    let cure =
        "for another GPU, make the bundle with its architecture: make gpu-bundle ARCHS=sm_120";
    Err(format!("nothing in this bundle runs here\n{refusal}{cure}").into())
}

fn devrt_run(device: &str, arch: &str) -> Command {
    let mut command = Command::new("bin/start");
    command.args(["bin/devrt", "run", "--device", device, "--arch", arch]);
    command.args(["--timeout", TIMEOUT_SECONDS, "--"]);
    command
}

impl Session {
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = devrt_run(self.device, &self.arch);
        command.arg("bin/start").arg(program.as_ref());
        command
    }

    /// Without the profile by which `devrt run` sees launches, which would slow only OpenMP's.
    fn timed_command(&self, benchmark: &Path) -> Command {
        let mut command = devrt_run(self.device, &self.arch);
        command.args(["env", "-u", "LIBOMPTARGET_PROFILE", "bin/start"]);
        command.arg(benchmark).arg("time");
        command
    }

    fn tell(&mut self, name: impl Display, verdict: std::result::Result<(), Failure>) {
        match verdict {
            Ok(()) => {
                self.passed += 1;
                println!("ok       {name}");
            }
            Err(failure) => {
                self.failed += 1;
                show("FAILED", name, &failure);
            }
        }
    }
}

fn show(verdict: &str, name: impl Display, failure: &str) {
    println!("{verdict:8} {name}");
    failure
        .lines()
        .for_each(|line| println!("         | {line}"));
}

fn finished(output: Output) -> Run {
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Run {
        succeeded: output.status.success(),
        launched: !stderr.contains("no kernel was launched"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr,
        launches: Vec::new(),
    }
}

fn microseconds(run: &Run) -> Option<f64> {
    let mut lines = run.stdout.lines();
    lines.find_map(|line| line.strip_prefix("microseconds: ")?.parse().ok())
}

/// `benchmarks` holds each kernel's contenders together, always in the same order.
fn print_times(benchmarks: &[Benchmark], times: &[Option<f64>]) {
    println!("\n== microseconds for the fastest launch, by the host's clock");
    let cells: Vec<_> = benchmarks.iter().zip(times).collect();
    for (index, row) in cells
        .chunk_by(|(a, _), (b, _)| a.kernel == b.kernel)
        .enumerate()
    {
        if index == 0 {
            let names = row
                .iter()
                .map(|(cell, _)| format!("{:>14}", cell.contender));
            println!("{:10}{}", "", names.collect::<String>());
        }
        let figures = row.iter().map(|(_, time)| match time {
            Some(time) => format!("{time:14.1}"),
            None => format!("{:>14}", "failed"),
        });
        println!("{:10}{}", row[0].0.kernel, figures.collect::<String>());
    }
}
