//! What `devrt run --check` does with its findings. The rules have their tests in `tests/check`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::sarif::results;
use crate::support::*;

static MISTAKES: LazyLock<PathBuf> = LazyLock::new(|| build("mistakes", v22(), "mistakes.c", &[]));

fn mistakes(options: &str, ending: &str) -> Command {
    let mut command = devrt(&format!("run {options} --"));
    command.arg(&*MISTAKES).arg(ending);
    command
}

#[test]
fn a_correct_program_gets_one_line_and_keeps_its_status() {
    let finished = finish(&mut scene("--check", "fail"))
        .exited(42)
        .printed("sum 500500");
    assert_eq!(finished.stderr, "devrt: the check found no errors\n");
}

#[test]
fn an_error_is_shown_and_written_however_the_program_ends() {
    for ending in ["", "exit", "abort", "crash", "kill", "sleep", "trap"] {
        let folder = folder();
        let limit = if ending == "sleep" { 3 } else { 300 };
        let mut command = mistakes(
            &format!("--check --sarif out.sarif --timeout {limit}"),
            ending,
        );
        finish(command.current_dir(folder.path()))
            .exited(70)
            .said("error[stale-device]")
            .said("result = scale[0];");
        let results = results(&folder.path().join("out.sarif"));
        let expected = format!("stale-device {}", marked_line("mistakes.c", "stale"));
        assert!(
            results
                .iter()
                .any(|it| it.to_string().starts_with(&expected)),
            "{results:?}"
        );
    }
}

#[test]
fn an_interrupted_run_reports_and_still_dies_of_the_signal() {
    let finished = finish(&mut mistakes("--check", "interrupt")).said("error[stale-device]");
    assert_eq!(finished.status.signal(), Some(libc::SIGINT));
}

#[test]
fn a_note_leaves_the_status_alone() {
    finish(&mut mistakes("--check", "leak"))
        .exited(3)
        .said("note[leak]");
}

#[test]
fn without_check_nothing_is_looked_for() {
    assert_eq!(
        finish(&mut mistakes("--device emulator", ""))
            .succeeded()
            .stderr,
        ""
    );
}

#[test]
fn the_findings_of_all_processes_are_merged() {
    let mut command = devrt("run --check -- sh -c");
    command.arg("\"$0\" & \"$0\"; \"$0\"; wait").arg(&*MISTAKES);
    finish(&mut command)
        .exited(70)
        .said("seen 3 times")
        .said("found 1 error");
}

#[test]
fn sources_are_found_from_any_folder() {
    let folder = folder();
    let build = folder.path().join("a b {0}");
    fs::create_dir_all(build.join("src")).unwrap();
    fs::copy(fixture("mistakes.c"), build.join("src/m.c")).unwrap();
    let mut clang = WORKSHOP.clang(v22()).unwrap();
    finish(clang.arg("src/m.c").current_dir(&build)).succeeded();

    let mut command = devrt("run --check --sarif out.sarif --");
    finish(command.arg(build.join("a.out")).current_dir(folder.path()))
        .said("--> a b {0}/src/m.c:")
        .said("result = scale[0];")
        .said("#pragma omp target enter data");
    let sarif = folder.path().join("out.sarif");
    assert!(!results(&sarif).is_empty());
    assert!(
        fs::read_to_string(sarif)
            .unwrap()
            .contains("\"a%20b%20%7B0%7D/src/m.c\"")
    );
}

#[test]
fn the_suggested_suppression_clears_the_status() {
    let folder = folder();
    let run = |options| finish(mistakes(options, "").current_dir(folder.path()));
    let report = run("--check").exited(70).stderr;
    let line = report
        .lines()
        .find_map(|line| line.split("suppression: ").nth(1));
    fs::write(
        folder.path().join("known"),
        format!("{}\nrace\n", line.unwrap()),
    )
    .unwrap();
    run("--check --suppressions known --sarif out.sarif")
        .succeeded()
        .said("(1 suppressed)")
        .said("known:2: race")
        .never_said("error[");
    assert_eq!(
        results(&folder.path().join("out.sarif"))[0].rule,
        "stale-device"
    );
}

#[test]
fn wrong_options_are_refused_before_the_run() {
    let folder = folder();
    fs::write(folder.path().join("typo"), "leak\nraec a.c\n").unwrap();
    for (options, status, text) in [
        ("--check --device gpu", 1, "--check needs the emulator"),
        (
            "--sarif out.sarif --device gpu",
            1,
            "--sarif needs the emulator",
        ),
        ("--suppressions typo", 2, "--check"),
        ("--check --suppressions typo", 1, "--> typo:2:1"),
        (
            "--check --suppressions none",
            1,
            "cannot read suppressions from `none`",
        ),
    ] {
        let refused = finish(mistakes(options, "").current_dir(folder.path()));
        assert_eq!(refused.exited(status).said(text).stdout, "");
    }
}

#[test]
fn more_device_memory_than_the_limit_is_refused() {
    let program = build("too_large", v22(), "too_large_to_check.c", &[]);
    finish(devrt("run --device emulator --").arg(&program)).exited(0);
    finish(devrt("run --check --").arg(&program))
        .exited(70)
        .said("--check follows at most 4 GiB of device memory")
        .said("smaller input");
}
