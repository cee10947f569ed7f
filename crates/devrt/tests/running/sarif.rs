//! `devrt run --sarif`, against the standard's schema.

use std::fs;
use std::path::Path;
use std::process::Command;

use devrt_testkit::findings::Found;
use devrt_testkit::parts::part;

use crate::support::*;

const VALIDATE: &str = "
import json, sys, jsonschema
schema, log = (json.load(open(path)) for path in sys.argv[1:])
formats = jsonschema.FormatChecker(['uri', 'uri-reference'])
jsonschema.validate(log, schema, format_checker=formats)
";

fn validate(file: &Path) -> Finished {
    let mut python = Command::new(part("python").join("bin/python"));
    let schema = part("sarif-schema").join("schema.json");
    finish(python.args(["-c", VALIDATE]).arg(schema).arg(file))
}

/// The results of a file that the schema accepts.
pub fn results(file: &Path) -> Vec<Found> {
    validate(file).succeeded();
    Found::all_in(file).unwrap()
}

fn run(options: &str, name: &str) -> (Finished, Vec<Found>) {
    let folder = folder();
    let mut command = scene(&format!("--sarif out.sarif {options}"), name);
    let finished = finish(command.current_dir(folder.path()));
    (finished, results(&folder.path().join("out.sarif")))
}

#[test]
fn the_schema_refuses_what_is_not_sarif() {
    let folder = folder();
    let file = folder.path().join("out.sarif");
    finish(scene("--sarif out.sarif", "overrun").current_dir(folder.path())).exited(70);
    let good = fs::read_to_string(&file).unwrap();
    for (right, wrong) in [("\"error\"", "\"grave\""), ("scenes.c\"", "sce nes.c\"")] {
        fs::write(&file, good.replace(right, wrong)).unwrap();
        validate(&file).exited(1).said("ValidationError");
    }
}

#[test]
fn it_is_written_when_there_is_nothing_however_the_program_ends() {
    for (name, status) in [("", Some(0)), ("fail", Some(42)), ("abort", None)] {
        let (finished, results) = run("", name);
        assert_eq!((finished.status.code(), results.len()), (status, 0));
        finished.never_said("the check found");
    }
}

#[test]
fn a_fault_or_a_timeout_has_its_line_without_check() {
    for (options, name, status) in [("", "overrun", 70), ("--timeout 3", "endless", 124)] {
        let (finished, results) = run(options, name);
        finished.exited(status);
        let [fault] = &results[..] else {
            panic!("{results:?}")
        };
        let place = marked_line("scenes.c", name);
        assert!(
            fault.to_string().starts_with(&format!("fault {place}: ")),
            "{fault}"
        );
        assert!(fault.is_error && fault.is_stop);
    }
}

#[test]
fn a_timeout_on_the_host_is_a_fault_too() {
    let (finished, results) = run("--timeout 1", "sleep");
    finished.exited(124);
    assert!(results[0].message.contains("ran past"), "{results:?}");
}

#[test]
fn each_rank_gets_a_file_and_an_old_one_is_replaced() {
    let folder = folder();
    fs::write(folder.path().join("out.2.sarif"), "old ".repeat(10_000)).unwrap();
    let mut command = scene("--sarif out.sarif", "");
    command.envs([("PMI_RANK", "2"), ("PMI_SIZE", "4")]);
    finish(command.current_dir(folder.path())).succeeded();
    assert!(results(&folder.path().join("out.2.sarif")).is_empty());
    assert!(!folder.path().join("out.sarif").exists());
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_run() {
    let refused = finish(&mut scene("--sarif /no/such/folder/out.sarif", "")).exited(1);
    assert_eq!(
        refused
            .said("cannot write SARIF to `/no/such/folder/out.sarif`")
            .stdout,
        ""
    );
}
