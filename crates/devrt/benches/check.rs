//! `make bench-check`: what `--check` adds to the time and memory of the programs in
//! `benches/emulator`, at their usual size and at ten times it.

use std::error::Error;
use std::ffi::OsStr;
use std::fs;

use clap::Parser;
use devrt_testkit::command::finish;
use devrt_testkit::offload::{Clang, Config, Executable, Failure, Optimisation, Workshop};
use devrt_testkit::timed::{self, Measure, PROGRAMS};

const MOST_TIME: f64 = 3.0;
const MOST_MEMORY: f64 = 10.0;
/// For ten times the work. The quarter is for noise, and for caches that the data outgrows.
const MOST_GROWTH: f64 = 12.5;
/// With less, a ratio to the mapped bytes measures only what any checked run needs.
const LEAST_MAPPED_MIB: f64 = 1.0;

#[derive(Parser)]
struct Options {
    /// Measure only these programs
    #[arg(value_parser = PROGRAMS)]
    programs: Vec<String>,
    /// How often the runs with and without `--check` take turns; more rounds give steadier figures
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Compare the usual size with a tenth of it, which is quicker
    #[arg(long)]
    small: bool,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Row {
    name: &'static str,
    scale: f64,
    plain: Measure,
    checked: Measure,
}

impl Row {
    fn kernel_ratio(&self) -> f64 {
        self.checked.cpu / self.plain.cpu
    }

    fn process_ratio(&self) -> f64 {
        self.checked.process_cpu / self.plain.process_cpu
    }

    fn mapped_mib(&self) -> f64 {
        self.plain.mapped_bytes / f64::from(1 << 20)
    }

    fn extra_mib(&self) -> f64 {
        self.checked.mib() - self.plain.mib()
    }

    fn memory_ratio(&self) -> Option<f64> {
        (self.mapped_mib() >= LEAST_MAPPED_MIB).then(|| self.extra_mib() / self.mapped_mib())
    }

    fn label(&self) -> String {
        format!("{} × {}", self.name, self.scale)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let workshop = Workshop::new(env!("CARGO_BIN_EXE_devrt"), env!("CARGO_TARGET_TMPDIR"));
    let cores = std::thread::available_parallelism()?;
    println!(
        "The emulator has {cores} cores. A program that would not fit in memory at ten times its size runs at a tenth."
    );
    println!(
        "\n| Program and size | Kernel, CPU ms | With `--check` | Ratio | Of the whole process \
         | Mapped, MiB | Extra, MiB | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut pairs = Vec::new();
    for name in timed::chosen(&options.programs) {
        let at_scale = |scale| measure(&workshop, name, scale, options.rounds).inspect(print);
        let usual = at_scale(1.0)?;
        // Only what a program maps is taken to grow with it, and with that the checker's share.
        let needed = usual.checked.mib() + 9.0 * (2.0 * usual.mapped_mib() + usual.extra_mib());
        pairs.push(match !options.small && needed < 0.8 * available_mib()? {
            true => [usual, at_scale(10.0)?],
            false => [at_scale(0.1)?, usual],
        });
    }
    print_targets(&pairs);
    Ok(())
}

fn measure(
    workshop: &Workshop,
    name: &'static str,
    scale: f64,
    rounds: u32,
) -> Result<Row, Failure> {
    let (source, flag) = (timed::source(name), format!("-DSCALE={scale}"));
    let config = Config::new(Clang::V22, Optimisation::O2);
    let built = workshop.compile(config, [source.as_os_str(), OsStr::new(&flag)])?;
    let run = |checks| run(workshop, &built, checks).map_err(|why| format!("{name}: {why}"));
    let (mut plain, mut checked) = (run(false)?, run(true)?);
    for _ in 1..rounds {
        plain = plain.least(run(false)?);
        checked = checked.least(run(true)?);
    }
    Ok(Row {
        name,
        scale,
        plain,
        checked,
    })
}

/// Without `--stats`, whose cost would be on both sides and flatter the ratio.
fn run(workshop: &Workshop, built: &Executable, checks: bool) -> Result<Measure, Failure> {
    let mut command = workshop.devrt();
    command.args(["run", "--device", "emulator"]);
    command.args(checks.then_some("--check"));
    let run = finish(command.arg("--").arg(&built.path));
    let is_sound = run.status.success()
        && !run.stderr.contains("no kernel was launched")
        && run.stderr.contains("the check found no errors") == checks;
    match is_sound {
        true => Measure::parse(&run.stdout),
        false => Err(format!("{}\n{}", run.status, run.stderr)),
    }
}

/// What the machine has free, or a container's limit if that is less.
fn available_mib() -> Result<f64, Box<dyn Error>> {
    let table = fs::read_to_string("/proc/meminfo")?;
    let (_, rest) = table.split_once("MemAvailable:").ok_or("no MemAvailable")?;
    let kib: f64 = rest.split_whitespace().next().unwrap_or_default().parse()?;
    let limit = fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    let limit = limit.trim().parse().unwrap_or(f64::INFINITY);
    Ok(kib.min(limit / 1024.0) / 1024.0)
}

fn print(row: &Row) {
    println!(
        "| {} | {:.0} | {:.0} | {:.2} | {:.2} | {:.1} | {:.1} | {} |",
        row.label(),
        1e3 * row.plain.cpu,
        1e3 * row.checked.cpu,
        row.kernel_ratio(),
        row.process_ratio(),
        row.mapped_mib(),
        row.extra_mib(),
        (row.memory_ratio()).map_or(String::new(), |ratio| format!("{ratio:.2}")),
    );
}

fn print_targets(pairs: &[[Row; 2]]) {
    let of_rows = |figure: fn(&Row) -> Option<f64>| {
        let rows = pairs.iter().flatten();
        Vec::from_iter(rows.filter_map(|row| Some((row.label(), figure(row)?))))
    };
    let growth = |figure: fn(&Measure) -> f64| {
        let ratio = |[small, large]: &[Row; 2]| figure(&large.checked) / figure(&small.checked);
        Vec::from_iter(pairs.iter().map(|pair| (pair[1].label(), ratio(pair))))
    };
    let memory = format!("extra memory ÷ mapped bytes, from {LEAST_MAPPED_MIB} MiB up");
    println!("\n| Target | The worst | Figure | At most | Met |");
    println!("|---|---|--:|--:|--:|");
    for (what, figures, limit) in [
        (
            "kernel's time ÷ unchecked",
            of_rows(|it| Some(it.kernel_ratio())),
            MOST_TIME,
        ),
        (
            "process's time ÷ unchecked",
            of_rows(|it| Some(it.process_ratio())),
            MOST_TIME,
        ),
        (&memory, of_rows(Row::memory_ratio), MOST_MEMORY),
        (
            "time at ten times the size",
            growth(|it| it.process_cpu),
            MOST_GROWTH,
        ),
        (
            "memory at ten times the size",
            growth(|it| it.peak_kib),
            MOST_GROWTH,
        ),
    ] {
        if let Some((name, figure)) = figures.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            let is_met = if figure <= limit { "yes" } else { "NO" };
            println!("| {what} | {name} | {figure:.2} | {limit} | {is_met} |");
        }
    }
}
