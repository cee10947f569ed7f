//! What instructions do on the emulator, on each card: the text tests of `tests/amdgcn`, compiled C
//! against the host, and a census of what is refused.
//!
//! `DEVRT_CONFIGS=all` adds the slower ways of compiling, and more samples.

mod bench;
mod case;
mod census;
mod compiled;
mod structure;
mod text;

use std::fs;
use std::process::ExitCode;

use devrt_amdgcn::Architecture;
use devrt_testkit::offload::{Clang, Failure};
use devrt_testkit::parts::checkout;
use devrt_testkit::scope::Scope;
use libtest_mimic::{Arguments, Trial};

fn trial(name: String, test: impl FnOnce() -> Result<(), Failure> + Send + 'static) -> Trial {
    Trial::test(name, || Ok(test()?))
}

fn main() -> ExitCode {
    let is_full = Scope::from_environment().names("all");
    let mut trials = vec![trial(
        "a_wrong_expectation_fails".into(),
        a_wrong_expectation_fails,
    )];
    for card in Architecture::ALL {
        trials.extend(text_trials(card));
        trials.extend(compiled_trials(card, is_full));
        trials.push(trial(format!("structure::{card}"), move || {
            structure::check(card)
        }));
        trials.push(trial(format!("census::opcodes::{card}"), move || {
            census::opcodes(card)
        }));
        for library in ["ocml", "ockl"] {
            let test = trial(format!("census::{library}::{card}"), move || {
                census::library(library, card)
            });
            trials.push(test.with_ignored_flag(!is_full));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn text_trials(card: Architecture) -> impl Iterator<Item = Trial> {
    let entries = fs::read_dir(checkout().join("tests/amdgcn")).expect("the folder is there");
    entries.filter_map(move |entry| {
        let path = entry.expect("it can be listed").path();
        let name = path.file_name()?.to_str()?.strip_suffix(".s")?;
        let text = fs::read_to_string(&path).expect("it can be read");
        let name = format!("text::{name}::{card}");
        let has_cases = !case::read(&text, card).is_ok_and(|cases| cases.is_empty());
        has_cases.then(|| trial(name, move || text::run(&text, card)))
    })
}

fn compiled_trials(card: Architecture, is_full: bool) -> Vec<Trial> {
    let samples = if is_full { 4096 } else { 256 };
    let ways = [
        (Clang::V22, "-O2"),
        (Clang::V22, "-O0"),
        (Clang::V19, "-O2"),
        (Clang::V22, "-Ofast"),
    ];
    let mut trials = Vec::new();
    for file in ["arithmetic", "maths"] {
        for (index, (clang, level)) in ways.into_iter().enumerate() {
            let test = trial(format!("{file}::{clang:?}{level}::{card}"), move || {
                let source = compiled::source(&format!("{file}.c"));
                let image = compiled::for_card(&source, clang, card, level)?;
                census::none_is_refused(&image)?;
                if (file, level) == ("arithmetic", "-O2") {
                    compiled::idioms_are_recognised(&image, card)?;
                }
                match level {
                    // Its results may differ from the host's in any way.
                    "-Ofast" => Ok(()),
                    _ => compiled::compare(&source, &image, card, samples),
                }
            });
            trials.push(test.with_ignored_flag(index > 0 && !is_full));
        }
    }
    trials
}

fn a_wrong_expectation_fails() -> Result<(), Failure> {
    let text = "v_add_u32 v0, v1, v1\n// run: v1=1 -> v0=2\n// run: v1=[1, 2] -> v0=[2, 5]";
    match text::run(text, Architecture::Gfx90a) {
        Err(report) if report.starts_with("line 3: v0 has 4 (0x4) from bit 0 in lane 1") => Ok(()),
        other => Err(format!("2 + 2 for 5 gave {other:?}")),
    }
}
