//! The C and C++ programs of LLVM 19's `offload/test`, with their own RUN and CHECK lines, under
//! `devrt run`. `docs/conformance.md` has the results, and the table of exclusions that this reads.
//!
//! `make test` runs a few. `make test-llvm-suite` runs all, or a part:
//! `make test-llvm-suite SETUPS=22-ours ONLY=mapping/`. `CHECK=1` runs them under `--check`.

mod exclusions;
mod lit;

use std::collections::BTreeMap;
use std::env;
use std::process::ExitCode;
use std::sync::{LazyLock, Mutex};

use devrt_testkit::offload::{Clang, Failure, Runtime, Workshop};
use libtest_mimic::{Arguments, Completion, Trial};

use lit::{Setup, Verdict};

static WORKSHOP: LazyLock<Workshop> =
    LazyLock::new(|| Workshop::new(env!("CARGO_BIN_EXE_devrt"), env!("CARGO_TARGET_TMPDIR")));

/// How many tests of each setup came to each end.
static TALLY: Mutex<BTreeMap<(&str, &str), usize>> = Mutex::new(BTreeMap::new());

const UPSTREAM_19: Setup = Setup::new("19-upstream", Clang::V19, Runtime::Upstream);
const UPSTREAM_22: Setup = Setup::new("22-upstream", Clang::V22, Runtime::Upstream);
const OURS_22: Setup = Setup::new("22-ours", Clang::V22, Runtime::Ours);
const OURS_22_ON_AMD: Setup = OURS_22.on_amd("gfx90a-22-ours");

const SETUPS: [Setup; 9] = [
    UPSTREAM_19,
    UPSTREAM_19.with_lto("19-upstream-lto"),
    Setup::new("19-ours", Clang::V19, Runtime::Ours),
    UPSTREAM_22,
    OURS_22,
    OURS_22.with_lto("22-ours-lto"),
    UPSTREAM_19.on_amd("gfx90a-19-upstream"),
    UPSTREAM_22.on_amd("gfx90a-22-upstream"),
    OURS_22_ON_AMD,
];

/// What `make test` runs. Each launches a kernel, and together they touch most of the driver.
const QUICK: [&str; 8] = [
    "api/assert.c",
    "api/omp_dynamic_shared_memory.c",
    "offloading/ctor_dtor.cpp",
    "offloading/dynamic_module.c",
    "offloading/generic_multiple_parallel_regions.c",
    "offloading/malloc_parallel.c",
    "offloading/ompx_bare_shfl_down_sync.cpp",
    "offloading/target_depend_nowait.cpp",
];

fn main() -> Result<ExitCode, Failure> {
    let mut trials = Vec::new();
    if let Ok(names) = env::var("DEVRT_SETUPS") {
        for name in names.split(',') {
            let setup = SETUPS.into_iter().find(|setup| setup.name == name);
            let setup =
                setup.ok_or_else(|| format!("`{name}` is none of {:?}", SETUPS.map(|s| s.name)))?;
            trials.extend(
                lit::tests()?
                    .into_iter()
                    .map(|test| whole_suite_trial(setup, test)),
            );
        }
    } else {
        for setup in [UPSTREAM_19, OURS_22, OURS_22_ON_AMD] {
            let is_included = |test: &&str| exclusions::reason(setup.name, test).is_none();
            let tests = QUICK.into_iter().filter(is_included);
            trials.extend(tests.map(|test| quick_trial(setup, test)));
        }
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    for ((setup, outcome), count) in TALLY.lock().expect("no trial panics while counting").iter() {
        println!("{setup:18} {count:4} {outcome}");
    }
    Ok(conclusion.exit_code())
}

fn quick_trial(setup: Setup, test: &'static str) -> Trial {
    Trial::test(format!("{}::{test}", setup.name), move || {
        match setup.run(&WORKSHOP, test)? {
            Verdict::Passed { launched: true } => Ok(()),
            Verdict::Failed(log) => Err(log.into()),
            _ => Err("no kernel ran".into()),
        }
    })
}

fn whole_suite_trial(setup: Setup, test: String) -> Trial {
    Trial::ignorable_test(format!("{}::{test}", setup.name), move || {
        let exclusion = exclusions::reason(setup.name, &test);
        let verdict = match exclusion {
            Some(reason) if reason.starts_with("Not run") => Verdict::Failed(reason.to_owned()),
            _ => setup.run(&WORKSHOP, &test)?,
        };
        let (outcome, result) = match (verdict, exclusion) {
            (Verdict::NotForThisCard, _) => {
                ("are not meant to pass here", Ok(Completion::ignored()))
            }
            (Verdict::Failed(_), Some(reason)) => (
                "fail and are excluded",
                Ok(Completion::ignored_with(reason)),
            ),
            (Verdict::Failed(log), None)
                if log.contains("--check follows at most")
                    && exclusions::has_mistake(setup.name, &test, "limit") =>
            {
                ("are too large to check", Ok(Completion::ignored()))
            }
            (Verdict::Failed(log), None) => ("FAIL", Err(log.into())),
            (Verdict::Passed { .. }, Some(_)) => {
                ("PASS BUT ARE EXCLUDED", Err("take it off the list".into()))
            }
            (Verdict::Passed { launched: true }, None) => {
                ("pass, launching a kernel", Ok(Completion::Completed))
            }
            (Verdict::Passed { launched: false }, None) => {
                ("pass, launching none", Ok(Completion::Completed))
            }
        };
        *TALLY.lock()?.entry((setup.name, outcome)).or_default() += 1;
        result
    })
}
