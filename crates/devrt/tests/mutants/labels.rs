//! Reads `labels.txt`, and drafts lines for it without the checker's help.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::WORKSHOP;
use crate::mutant::Mutant;
use crate::operators;

/// How many mutants of each operator a draft has, of those that have so many.
const DRAFTED: usize = 11;
const DRAFT_SEEDS: [u64; 3] = [1, 2, 3];

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    /// The mistake is executed, and comes under this rule.
    Executed(&'static str),
    /// A race by OpenMP's rules, which the way that it is compiled or run keeps from happening.
    Latent,
    Harmless,
}

fn lines() -> impl Iterator<Item = &'static str> {
    let lines = include_str!("labels.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// # Panics
/// If a line is malformed, or no longer fits its program.
pub fn labelled() -> Vec<(Mutant, Label)> {
    let mutants = Mutant::all().into_iter();
    let mut mutants = BTreeMap::from_iter(mutants.map(|it| (it.name.clone(), it)));
    let each = |line: &'static str| {
        let [name, original, label, _reason] = Vec::from_iter(line.splitn(4, " | "))[..] else {
            panic!("labels.txt: this needs four columns: {line}");
        };
        let Some(mut mutant) = mutants.remove(name).filter(|it| it.original == original) else {
            panic!("labels.txt: the program has changed, so label this again: {line}");
        };
        let (label, further) = label.split_once(' ').unwrap_or((label, ""));
        mutant.further_lines = further.split_once('-').map(|(first, last)| {
            let number = |text: &str| text.parse().expect(line);
            number(first)..=number(last)
        });
        let label = match label {
            "harmless" => Label::Harmless,
            "latent" => Label::Latent,
            "skipped" => return None,
            rule if mutant.operator.rules.contains(&rule) => Label::Executed(rule),
            _ => panic!("labels.txt: its operator cannot cause that: {line}"),
        };
        Some((mutant, label))
    };
    lines().filter_map(each).collect()
}

/// Prints the sample's mutants that lack a label, each with what its own test makes of it.
pub fn draft() {
    let mut all = Mutant::all();
    all.sort_by_key(Mutant::lot);
    for operator in operators::ALL {
        let own = all.iter().filter(|it| it.operator.name == operator.name);
        let is_new =
            |it: &&Mutant| !lines().any(|line| line.starts_with(&format!("{} |", it.name)));
        let sample = Vec::from_iter(own.clone().take(DRAFTED).filter(is_new));
        println!("\n# {}, of {}", operator.name, own.count());
        let lines = sample.par_iter().map(|mutant| {
            let (lines, evidence) = (&mutant.mutation.lines, evidence(mutant));
            let (name, original, config) = (&mutant.name, &mutant.original, mutant.config());
            format!("{name} | {original} | ? | lines {lines:?}, {config}: {evidence}")
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort();
        lines.iter().for_each(|line| println!("{line}"));
    }
}

fn evidence(mutant: &Mutant) -> String {
    let Ok((built, _)) = mutant.build() else {
        return "does not compile".into();
    };
    let fails = |&seed: &u64| {
        let run = WORKSHOP.launch(&built, seed, |command| {
            command.envs(mutant.program.env.iter().cloned());
        });
        !run.is_ok_and(|run| run.succeeded)
    };
    match DRAFT_SEEDS.into_iter().find(fails) {
        Some(seed) => format!("fails with seed {seed}"),
        None => "passes".into(),
    }
}
