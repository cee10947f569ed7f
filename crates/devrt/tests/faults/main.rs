//! Runs each program of `tests/faults` under `devrt run`, and checks the report.
//!
//! | In a program | Meaning |
//! |---|---|
//! | `// report: TEXT` | The report says this. With no such line, the program must print `ok` |
//! | `// here`, ending a line | The report names this line |
//! | `// flags: …`, `// options: …` | For the compiler, and for `devrt run` |
//! | `// status: N` | The exit status, if not that of a fault |

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;

use devrt_testkit::offload::{Clang, Config, Optimisation, Workshop};
use devrt_testkit::parts::checkout;
use libtest_mimic::{Arguments, Failed, Trial};

static WORKSHOP: LazyLock<Workshop> =
    LazyLock::new(|| Workshop::new(env!("CARGO_BIN_EXE_devrt"), env!("CARGO_TARGET_TMPDIR")));

const FAULT_STATUS: i32 = 70;

fn main() -> ExitCode {
    let entries = fs::read_dir(checkout().join("tests/faults")).expect("the folder is there");
    let trial = |entry: fs::DirEntry| {
        let name = entry.file_name().display().to_string();
        Trial::test(name.clone(), move || check(&entry.path(), &name))
    };
    let mut trials: Vec<_> = entries.flatten().map(trial).collect();
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(path: &Path, name: &str) -> Result<(), Failed> {
    let source = fs::read_to_string(path)?;
    let header = |key: &'static str| {
        source
            .lines()
            .filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key))
    };
    let words = |key| header(key).flat_map(str::split_whitespace);

    let config = Config::new(Clang::V22, Optimisation::O2);
    let program = WORKSHOP.compile(config, words("flags: ").map(Path::new).chain([path]))?;
    if header("report: ").next().is_none() {
        let run = WORKSHOP.launch(&program, None, |_| {})?.checked()?;
        return require(run.stdout == "ok\n", "`ok`", &run.stdout);
    }

    let mut options: Vec<_> = words("options: ").collect();
    if options.is_empty() {
        options = vec!["--timeout", "120"];
    }
    let mut run = WORKSHOP.devrt();
    run.args(["run", "--device", "emulator"])
        .args(options)
        .arg("--")
        .arg(&program.path);
    let output = run.output()?;
    let report = String::from_utf8_lossy(&output.stderr);

    let status = header("status: ")
        .next()
        .map_or(Ok(FAULT_STATUS), str::parse)?;
    require(
        output.status.code() == Some(status),
        &format!("status {status}"),
        &report,
    )?;
    let marked = (1..)
        .zip(source.lines())
        .filter(|(_, line)| line.ends_with("// here"));
    let places: Vec<_> = marked
        .map(|(number, _)| format!("{name}:{number},"))
        .collect();
    require(!places.is_empty(), "a marked line in the program", &source)?;
    let mut texts = header("report: ")
        .chain(places.iter().map(String::as_str))
        .chain(["kernel __omp_offloading_"]);
    texts.try_for_each(|text| require(report.contains(text), &format!("`{text}`"), &report))
}

fn require(holds: bool, expected: &str, text: &str) -> Result<(), Failed> {
    match holds {
        true => Ok(()),
        false => Err(format!("expected {expected}, but got:\n{text}").into()),
    }
}
