//! Signals pass through `devrt run`, which leaves no process or file behind.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};

use crate::support::*;

const SIGINT: i32 = 2;
const SIGABRT: i32 = 6;
const SIGKILL: i32 = 9;
const SIGUSR1: i32 = 10;
const SIGTERM: i32 = 15;

/// Signals devrt alone once the program prints `started`, and returns its status and the number
/// of temporary files left. Every descendant holds the pipe, so its end shows that all are gone.
fn interrupt(mut run: Command, signal: i32) -> (ExitStatus, usize) {
    let temporary = folder();
    run.env("TMPDIR", temporary.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut devrt = run.spawn().unwrap();
    let mut output = BufReader::new(devrt.stdout.take().unwrap());
    assert!(
        output
            .by_ref()
            .lines()
            .any(|line| line.unwrap() == "started")
    );
    let kill = format!("kill -{signal} {}", devrt.id());
    finish(Command::new("sh").args(["-c", &kill])).succeeded();
    let mut rest = String::new();
    output.read_to_string(&mut rest).unwrap();
    assert_eq!(rest, "");
    (
        devrt.wait().unwrap(),
        fs::read_dir(&temporary).unwrap().count(),
    )
}

fn script(text: &str) -> Command {
    let mut run = devrt("run -- sh -c");
    run.arg(text);
    run
}

#[test]
fn a_program_that_dies_of_a_signal_takes_devrt_the_same_way() {
    assert_eq!(
        finish(&mut scene("", "abort")).status.signal(),
        Some(SIGABRT)
    );
}

#[test]
fn ctrl_c_stops_a_running_kernel() {
    let (status, files) = interrupt(scene("--timeout 60", "endless"), SIGINT);
    assert_eq!((status.signal(), files), (Some(SIGINT), 0));
}

#[test]
fn the_programs_own_children_are_stopped_too() {
    let run = script("(sleep 30; echo survived) & echo started; wait");
    let (status, files) = interrupt(run, SIGTERM);
    assert_eq!((status.signal(), files), (Some(SIGTERM), 0));
}

#[test]
fn a_program_may_handle_a_signal() {
    let run = script("trap 'exit 3' USR1; echo started; while sleep 0.05; do :; done");
    assert_eq!(interrupt(run, SIGUSR1).0.code(), Some(3));
}

#[test]
fn the_program_does_not_outlive_a_killed_devrt() {
    let (status, _) = interrupt(scene("--timeout 60", "endless"), SIGKILL);
    assert_eq!(status.signal(), Some(SIGKILL));
}
