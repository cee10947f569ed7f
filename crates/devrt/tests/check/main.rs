//! Runs each program of `tests/check` under `devrt run --check`, and compares what is found with
//! its `// finding:` comments, which `devrt_testkit::findings` describes.
//!
//! Plain `cargo test` builds each program in one configuration, and some in a second for AMD. With a
//! filter, each is built by clang 22 at every level, for one card of each vendor.
//! `DEVRT_CONFIGS=all` or `DEVRT_CONFIGS=19-O2,no-plugin` chooses others.
//!
//! A header may have the lines of `devrt_testkit::programs` that say how to build and run, and these:
//!
//! | Header line | Meaning |
//! |---|---|
//! | `// no-notes` | A note that no comment states fails the test too |
//! | `// seed: N …` | It is run once with each of these seeds; `none` is a run without one |
//! | `// status: N` | Its own exit status, if not 0 |
//! | `// levels: O0 O2 Lto` | It is built only at these |
//! | `// plugin: absent` | It is built only without the plugin |
//! | `// runtime: upstream` | It is built only with LLVM's own runtime |

use std::process::ExitCode;
use std::sync::LazyLock;

use devrt_testkit::findings::Stated;
use devrt_testkit::offload::Clang::{V19, V22};
use devrt_testkit::offload::Optimisation::{Lto, O0, O2};
use devrt_testkit::offload::Runtime::{Ours, OursWithoutPlugin, Upstream};
use devrt_testkit::offload::{AMD, Clang, Config, Failure, Runtime, Workshop};
use devrt_testkit::programs::Program;
use devrt_testkit::scope::Scope;
use libtest_mimic::{Arguments, Trial};

static WORKSHOP: LazyLock<Workshop> =
    LazyLock::new(|| Workshop::new(env!("CARGO_BIN_EXE_devrt"), env!("CARGO_TARGET_TMPDIR")));

const HEADER_LINES: [&str; 6] = [
    "no-notes",
    "seed: ",
    "status: ",
    "levels: ",
    "plugin: absent",
    "runtime: upstream",
];

fn main() -> ExitCode {
    let (arguments, scope) = (Arguments::from_args(), Scope::from_environment());
    let mut trials = Vec::new();
    for program in Program::all_in("tests/check", &HEADER_LINES) {
        for config in chosen(&program, &scope, arguments.filter.is_some()) {
            let (name, program) = (format!("{} {config}", program.name), program.clone());
            trials.push(Trial::test(name, move || Ok(check(&program, config)?)));
        }
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// The words after the header line that starts with `start`.
fn header<'a>(program: &'a Program, start: &str) -> Option<Vec<&'a str>> {
    let mut lines = program.further_header.iter();
    let rest = lines.find_map(|line| line.strip_prefix(start))?;
    Some(rest.split([' ', ',']).filter(|it| !it.is_empty()).collect())
}

fn chosen(program: &Program, scope: &Scope, is_filtered: bool) -> Vec<Config> {
    let levels = header(program, "levels: ");
    let configs = |toolchains: &[(Clang, Runtime)]| -> Vec<_> {
        let at_each_level = |&(clang, runtime)| {
            [O0, O2, Lto].map(|level| Config::new(clang, level).runtime(runtime))
        };
        let has_level = |config: &Config| {
            let level = format!("{:?}", config.optimisation);
            (levels.as_ref()).is_none_or(|levels| levels.contains(&level.as_str()))
        };
        let on_each_card = |config: Config| {
            // There, clang 19's AMD back end crashes on many programs.
            let has_amd = (config.clang, config.optimisation) != (V19, O0);
            let amd = AMD.into_iter().filter(move |_| has_amd);
            std::iter::once(config).chain(amd.map(move |card| config.arch(card)))
        };
        let all = toolchains.iter().flat_map(at_each_level).filter(has_level);
        all.flat_map(on_each_card)
            .filter_map(|config| program.adapt(config))
            .collect()
    };
    let toolchains: &[_] = if header(program, "runtime: upstream").is_some() {
        &[(V19, Upstream)]
    } else if header(program, "plugin: absent").is_some() {
        &[(V22, OursWithoutPlugin)]
    } else {
        &[(V22, Ours), (V19, Ours), (V22, OursWithoutPlugin)]
    };
    let mut usual = configs(toolchains);
    let first = *(usual.first()).unwrap_or_else(|| panic!("nothing builds {}", program.name));
    if !scope.is_sample() {
        usual.extend(configs(&[(V22, Upstream)]));
        usual.retain(|config| scope.includes(*config));
    } else if is_filtered {
        usual.retain(|config| (config.clang, config.runtime) == (first.clang, first.runtime));
        usual.retain(|config| !AMD[1..].contains(&config.arch));
    } else {
        // The name alone chooses, so a new program changes nothing for the others.
        let [number, share, ..] = *blake3::hash(program.name.as_bytes()).as_bytes();
        let (amd, nvidia): (Vec<_>, Vec<_>) = usual.into_iter().partition(|it| it.is_amd());
        let one_of = |all: &[Config]| Some(all[usize::from(number).checked_rem(all.len())?]);
        let on_amd = one_of(&amd).filter(|_| nvidia.is_empty() || share % 4 == 0);
        usual = one_of(&nvidia).into_iter().chain(on_amd).collect();
    }
    usual
}

fn check(program: &Program, config: Config) -> Result<(), Failure> {
    let stated = Stated::all_in(&program.sources)?;
    if stated.is_empty() && !program.name.starts_with("clean_") {
        return Err("a program that states no finding is named `clean_…`".into());
    }
    let status = header(program, "status: ").map_or(Ok(0), |words| words.concat().parse());
    let status = status.map_err(|error| format!("status: {error}"))?;
    let built = program.build(&WORKSHOP, config)?;
    for word in header(program, "seed: ").unwrap_or(vec!["none"]) {
        let seed = (word != "none").then(|| word.parse()).transpose();
        let seed = seed.map_err(|error| format!("seed: {error}"))?;
        let checked = WORKSHOP.check(&built, seed, |command| {
            command.envs(program.env.iter().cloned());
        })?;
        let verdict = checked.require(&stated, status);
        let verdict = verdict.and_then(|()| match header(program, "no-notes") {
            Some(_) => checked.require_no_other_notes(&stated),
            None => Ok(()),
        });
        verdict.map_err(|why| format!("seed {word}: {why}"))?;
    }
    Ok(())
}
