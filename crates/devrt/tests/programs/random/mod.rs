//! Random programs, each compared with itself run sequentially.
//!
//! `DEVRT_RANDOM=0..2000` names the seeds; a seed fixes the program and its configuration. The
//! source of a failing batch is left in `target/tmp`.

mod generator;

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use devrt_testkit::offload::{Config, Failure, Optimisation};
use libtest_mimic::Trial;

use crate::{WORKSHOP, matrix, trial};

/// Programs to a source file, since starting the compiler costs more than compiling one.
const BATCH: u64 = 5;
const SEEDS_IN_EVERY_RUN: Range<u64> = 5..15;

pub fn trials() -> Vec<Trial> {
    let seeds = env::var("DEVRT_RANDOM").map_or(SEEDS_IN_EVERY_RUN, |range| {
        parse_range(&range).expect("DEVRT_RANDOM is a range such as 0..2000")
    });
    let configs = matrix::runnable();
    (seeds.start / BATCH..seeds.end.div_ceil(BATCH))
        .map(|batch| {
            let seeds = seeds.start.max(batch * BATCH)..seeds.end.min((batch + 1) * BATCH);
            let config = configs[batch as usize % configs.len()];
            trial(format!("random::{seeds:?} {config}"), move || {
                if config.optimisation != Optimisation::Lto {
                    return check(seeds, config, batch);
                }
                // The time to link nested regions grows with the square of their number.
                seeds
                    .into_iter()
                    .try_for_each(|seed| check(seed..seed + 1, config, batch))
            })
        })
        .collect()
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

fn check(seeds: Range<u64>, config: Config, emulator_seed: u64) -> Result<(), Failure> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random_{}.c", seeds.start));
    fs::write(&path, source(seeds.clone())).map_err(|e| e.to_string())?;
    let outcome = WORKSHOP.compile(config, [&path]).and_then(|built| {
        let run = WORKSHOP.launch(&built, emulator_seed, |command| {
            command.env("LIBOMPTARGET_STACK_SIZE", "16384");
        })?;
        run.checked()
    });
    let run = outcome.map_err(|failure| format!("{}: {failure}", path.display()))?;
    assert_eq!(run.launches.len(), seeds.count(), "each has one kernel");
    fs::remove_file(path).map_err(|e| e.to_string())
}

fn source(seeds: Range<u64>) -> String {
    let mut source = include_str!("prelude.h").to_owned();
    let mut comparisons = String::new();
    for seed in seeds {
        let body = generator::program(seed);
        let plain = body.lines().filter(|line| !line.starts_with("#pragma"));
        let plain = plain.collect::<Vec<_>>().join("\n");
        source += &format!("\nstatic unsigned program_{seed}(struct totals *out) {body}");
        source += &format!("\nstatic unsigned sequential_{seed}(struct totals *out) {plain}\n");
        comparisons += &format!("  failed |= differ({seed}, program_{seed}, sequential_{seed});\n");
    }
    source + &format!("\nint main(void) {{\n  int failed = 0;\n{comparisons}  return failed;\n}}\n")
}
