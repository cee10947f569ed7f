//! Builds each program of `tests/programs` in each chosen configuration, and runs it if it can.

use std::fs;

use devrt_testkit::offload::{AMD, Clang, Config, Executable, Failure, Optimisation, Runtime};
use devrt_testkit::programs::Program;
use libtest_mimic::Trial;

use crate::{Scope, WORKSHOP, device_link, trial};

const LEVELS: [Optimisation; 3] = [Optimisation::O0, Optimisation::O2, Optimisation::Lto];
const SEEDS: [u64; 3] = [1, 2, 3];

pub fn trials(scope: &Scope) -> Vec<Trial> {
    let mut trials = Vec::new();
    for (index, program) in Program::all().into_iter().enumerate() {
        let adapt = |configs: Vec<_>| -> Vec<_> {
            let adapted = configs.into_iter().map(|config| program.adapt(config));
            adapted.flatten().collect()
        };
        let (runnable, linkable) = (adapt(runnable()), adapt(linkable()));
        let (configs, seeds) = if scope.is_sample() {
            (sample(index, &runnable, &linkable), &SEEDS[..1])
        } else {
            let mut every = [runnable, linkable, adapt(upstream())].concat();
            every.retain(|config| scope.includes(*config));
            (every, &SEEDS[..])
        };
        for config in configs {
            let program = program.clone();
            let name = format!("{} {config}", program.name);
            trials.push(trial(name, move || check(&program, config, seeds)));
        }
    }
    trials
}

fn runnable() -> Vec<Config> {
    let both = |level| [Clang::V22, Clang::V19].map(|clang| Config::new(clang, level));
    LEVELS.into_iter().flat_map(both).collect()
}

/// What cannot be run: AMD code, and clang 23's, which has no host library.
/// AMD code is always linked with LTO, so the levels differ less there. At -O0, clang 19's AMD
/// back end crashes on many programs, with its own runtime too.
fn linkable() -> Vec<Config> {
    let [wave64, wave32] = AMD;
    vec![
        Config::new(Clang::V22, Optimisation::O2).arch(wave64),
        Config::new(Clang::V22, Optimisation::O0).arch(wave32),
        Config::new(Clang::V19, Optimisation::Lto).arch(wave64),
        Config::new(Clang::V19, Optimisation::O2).arch(wave32),
        Config::new(Clang::V23, Optimisation::O2),
        Config::new(Clang::V23, Optimisation::O2).arch(wave64),
    ]
}

fn upstream() -> Vec<Config> {
    let config = |level| Config::new(Clang::V22, level).runtime(Runtime::Upstream);
    LEVELS.map(config).into()
}

/// Runs for three programs in five and a link for a fourth, dealt out over the configurations:
/// all that `make test` has time for.
fn sample(index: usize, runnable: &[Config], linkable: &[Config]) -> Vec<Config> {
    let mut configs = Vec::new();
    if index % 5 >= 2 {
        configs.push(runnable[index % runnable.len()]);
    }
    if index.is_multiple_of(5) {
        configs.push(linkable[index / 5 % linkable.len()]);
    }
    configs
}

fn check(program: &Program, config: Config, seeds: &[u64]) -> Result<(), Failure> {
    if config.runtime == Runtime::Upstream {
        return check_on_upstream(program, config);
    }
    if config.clang == Clang::V23 {
        return device_link::link(program, config);
    }
    let built = program.build(&WORKSHOP, config)?;
    if config.is_amd() {
        return Ok(());
    }
    require_our_runtime(&built)?;
    (seeds.iter()).try_for_each(|&seed| program.run(&WORKSHOP, &built, seed))
}

/// Clang 19 silently fills gaps from LLVM's runtime, which lies beside its host library.
fn require_our_runtime(built: &Executable) -> Result<(), Failure> {
    let image = fs::read(&built.path).map_err(|e| e.to_string())?;
    let image = String::from_utf8_lossy(&image);
    if image.contains("__devrt_") && !image.contains("_ZN4ompx5state") {
        return Ok(());
    }
    Err("it was not linked with our runtime alone".into())
}

/// Tests the emulator on a runtime that is not ours. A program may fail only by needing a routine
/// that upstream lacks, or through the fault that its header names; and then it must pass on our
/// runtime, which shows that neither the program nor the emulator is to blame.
fn check_on_upstream(program: &Program, config: Config) -> Result<(), Failure> {
    match program.build(&WORKSHOP, config) {
        Err(failure) if lacks_a_routine(&failure) => Ok(()),
        built => match built.and_then(|built| program.run(&WORKSHOP, &built, SEEDS[0])) {
            Err(_) if program.upstream_fault.is_some() => {
                check(program, config.runtime(Runtime::Ours), &SEEDS[..1])
            }
            outcome => outcome,
        },
    }
}

fn lacks_a_routine(failure: &str) -> bool {
    let undefined = |prefix| failure.contains(&format!("Undefined reference to '{prefix}"));
    ["__kmpc_", "omp_", "ompc_"].into_iter().any(undefined)
}
