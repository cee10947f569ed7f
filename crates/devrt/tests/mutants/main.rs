//! Gives correct programs one mistake each, and measures how many of those the checker names.
//!
//! `labels.txt` says which mutants are tried, and whether each executes its mistake. One that does
//! must get its rule at the right place, in 95% of cases. A harmless one must get no error.
//!
//! | `DEVRT_MUTANTS` | Meaning |
//! |---|---|
//! | unset | One mutant of each operator that executes its mistake, or all that a filter names |
//! | `all` | All of them, with the rate for each operator |
//! | `draft` | Prints lines for the mutants that `labels.txt` lacks |

mod labels;
mod mutant;
mod operators;
mod source;

use std::env;
use std::process::ExitCode;
use std::sync::LazyLock;

use devrt_testkit::findings::Found;
use devrt_testkit::offload::{Failure, Workshop};
use libtest_mimic::{Arguments, Trial};
use rayon::prelude::*;

use crate::labels::Label;
use crate::mutant::Mutant;

static WORKSHOP: LazyLock<Workshop> =
    LazyLock::new(|| Workshop::new(env!("CARGO_BIN_EXE_devrt"), env!("CARGO_TARGET_TMPDIR")));

const LEAST_PERCENTAGE: usize = 95;
/// Where a test program's threads note a failed check. They race on it once a mutant fails.
const SIDE_EFFECT: &str = "first_failure";

/// Left out of the small sample, which must pass whole. The rate counts them like any other.
const KNOWN_MISSES: [&str; 1] = [
    // The host's old bytes go back to the device before the host reads them.
    "tests/programs/loop_shapes.c tofrom-to-to 2",
];

/// How the checker did on a mutant that could be built and run.
type Verdict = Result<(), String>;

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let trials = match env::var("DEVRT_MUTANTS").as_deref() {
        Ok("draft") => {
            labels::draft();
            return ExitCode::SUCCESS;
        }
        Ok("all") => vec![Trial::test("all mutants", || Ok(measure()?))],
        Ok(other) => panic!("DEVRT_MUTANTS is `all` or `draft`, not `{other}`"),
        Err(_) => {
            let mut mutants = labels::labelled();
            if arguments.filter.is_none() {
                mutants.retain(|(_, label)| matches!(label, Label::Executed(_)));
                mutants.retain(|(it, _)| !KNOWN_MISSES.contains(&it.name.as_str()));
                mutants.sort_by_key(|(it, _)| (it.operator.name, it.lot()));
                mutants.dedup_by_key(|(it, _)| it.operator.name);
            }
            let trial = |(mutant, label): (Mutant, Label)| {
                Trial::test(mutant.name.clone(), move || Ok(judge(&mutant, label)??))
            };
            mutants.into_iter().map(trial).collect()
        }
    };
    libtest_mimic::run(&arguments, trials).exit_code()
}

fn judge(mutant: &Mutant, label: Label) -> Result<Verdict, Failure> {
    let (built, _source) = mutant.build()?;
    let checked = WORKSHOP.check(&built, None, |command| {
        command.envs(mutant.program.env.iter().cloned());
    })?;
    if !checked.run.launched && checked.errors().next().is_none() {
        return Err(format!("no kernel ran\n{}", checked.run.stderr));
    }
    let has = |rule| {
        checked
            .errors()
            .any(|it| it.rule == rule && is_about(mutant, it))
    };
    let (is_right, fault) = match label {
        Label::Executed(rule) => (has(rule), "missed"),
        Label::Latent => (has("race"), "latent, and not seen"),
        Label::Harmless => (checked.errors().next().is_none(), "false error"),
    };
    let (lines, config) = (&mutant.mutation.lines, mutant.config());
    let found = String::from_iter(checked.errors().map(|it| format!("\n    {it}")));
    let complaint = format!(
        "{fault}: {} ({config}, lines {lines:?}){found}",
        mutant.name
    );
    Ok(if is_right { Ok(()) } else { Err(complaint) })
}

fn is_about(mutant: &Mutant, found: &Found) -> bool {
    let title = found.message.lines().next().unwrap_or_default();
    let quoted = title.split('`').skip(1).step_by(2);
    let names = Vec::from_iter(quoted.filter_map(|it| source::words(it).next()));
    let is_its_variable = |name: &&str| mutant.mutation.variables.iter().any(|it| it == name);
    let is_its_line = |(file, line): &(String, u64)| {
        let mut right = [&mutant.mutation.lines]
            .into_iter()
            .chain(&mutant.further_lines);
        file == mutant.file_name() && right.any(|it| it.contains(line))
    };
    let places = match found.rule.as_str() {
        "race" => &found.places,
        _ => &found.mentions,
    };
    !names.contains(&SIDE_EFFECT)
        && (names.iter().any(is_its_variable) || places.iter().any(is_its_line))
}

/// How many were judged rightly, and of how many.
#[derive(Clone, Copy, Default)]
struct Score {
    right: usize,
    of: usize,
}

fn measure() -> Result<(), Failure> {
    let mutants = labels::labelled();
    let judged = mutants.par_iter().map(|(mutant, label)| {
        judge(mutant, *label).map_err(|why| format!("{}: {why}", mutant.name))
    });
    let verdicts = judged.collect::<Result<Vec<_>, _>>()?;
    println!();
    (verdicts.iter().filter_map(|it| it.as_ref().err())).for_each(|it| println!("{it}"));

    println!("\nThe labels are model-labelled.");
    println!(
        "{:16}{:>16}{:>18}{:>14}",
        "", "executed: found", "harmless: silent", "latent: found"
    );
    let row = |title: &str, operator: Option<&str>| {
        let mut scores = [Score::default(); 3];
        for ((mutant, label), verdict) in mutants.iter().zip(&verdicts) {
            if operator.is_none_or(|it| it == mutant.operator.name) {
                let score = &mut scores[match label {
                    Label::Executed(_) => 0,
                    Label::Harmless => 1,
                    Label::Latent => 2,
                }];
                score.right += usize::from(verdict.is_ok());
                score.of += 1;
            }
        }
        let [executed, harmless, latent] = scores.map(|it| format!("{} of {}", it.right, it.of));
        println!("{title:16}{executed:>16}{harmless:>18}{latent:>14}");
        scores
    };
    for operator in operators::ALL {
        row(operator.name, Some(operator.name));
    }
    let [executed, harmless, latent] = row("all", None);
    let percentage = |right: usize, of: usize| 100.0 * right as f64 / of as f64;
    println!(
        "\nFound: {:.1}% of the executed mistakes, or {:.1}% with the latent ones.",
        percentage(executed.right, executed.of),
        percentage(executed.right + latent.right, executed.of + latent.of)
    );
    if harmless.right < harmless.of {
        return Err("a harmless mutant got an error".into());
    }
    match 100 * executed.right >= LEAST_PERCENTAGE * executed.of {
        true => Ok(()),
        false => Err(format!("fewer than {LEAST_PERCENTAGE}% were found")),
    }
}
