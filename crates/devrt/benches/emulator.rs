//! `make bench-emulator`: the time and memory that the programs of `benches/emulator` take on the
//! emulator, beside the same executables on commit a46021f's and beside one host thread. Then the same
//! programs on AMD's cards beside NVIDIA's.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use devrt_testkit::offload::{
    AMD, Clang, Config, Executable, Failure, Optimisation, Workshop, succeed,
};
use devrt_testkit::parts::part;
use devrt_testkit::timed::{self, MILLION_BLOCKS, Measure, PROGRAMS};
use rayon::prelude::*;

/// The commit that `scripts/setup.sh baseline` builds.
const BASELINE: &str = "a46021f";

#[derive(Parser)]
struct Options {
    /// Measure only these programs
    #[arg(value_parser = PROGRAMS)]
    programs: Vec<String>,
    /// How often the two emulators take turns on each program; more rounds give steadier figures
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Row {
    name: &'static str,
    baseline: Measure,
    current: Measure,
    host: Option<Measure>,
    on_amd: Vec<Measure>,
}

impl Row {
    fn time_ratio(&self) -> f64 {
        self.current.cpu / self.baseline.cpu
    }

    fn memory_ratio(&self) -> f64 {
        self.current.peak_kib / self.baseline.peak_kib
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let scratch = env!("CARGO_TARGET_TMPDIR");
    let current = Workshop::new(env!("CARGO_BIN_EXE_devrt"), scratch);
    let baseline = Workshop::new(part(&format!("devrt-{BASELINE}")).join("devrt"), scratch);

    let names = timed::chosen(&options.programs);
    // All compiling is over before anything is timed.
    let programs = names.par_iter().map(|name| Program::build(&current, name));
    let programs: Vec<_> = programs.collect::<Result<_, _>>()?;
    let measure = |program: &Program| program.measure([&baseline, &current], options.rounds);
    let rows: Vec<_> = programs.iter().map(measure).collect::<Result<_, _>>()?;

    let cores = std::thread::available_parallelism()?;
    println!("The emulators have {cores} cores.");
    print_beside_baseline(&rows);
    print_targets(&rows);
    print_beside_host(&rows);
    print_amd_beside_nvidia(&rows);
    Ok(())
}

struct Program {
    name: &'static str,
    offloaded: Executable,
    on_host: Option<PathBuf>,
    for_amd: Vec<Executable>,
}

impl Program {
    fn build(workshop: &Workshop, name: &'static str) -> Result<Self, Failure> {
        let source = timed::source(name);
        let config = Config::new(Clang::V22, Optimisation::O2);
        let offloaded = workshop.compile(config, [&source])?;
        let for_amd = AMD.map(|card| workshop.compile(config.arch(card), [&source]));
        let on_host = (name != MILLION_BLOCKS).then(|| offloaded.folder().join("on_host"));
        if let Some(program) = &on_host {
            let mut clang = Command::new(Clang::V22.program());
            succeed(clang.arg("-O2").arg(source).arg("-o").arg(program))?;
        }
        Ok(Self {
            name,
            offloaded,
            on_host,
            for_amd: for_amd.into_iter().collect::<Result<_, _>>()?,
        })
    }

    /// The emulators take turns, so that a change in the machine's load meets both.
    fn measure(&self, [old, new]: [&Workshop; 2], rounds: u32) -> Result<Row, Failure> {
        let emulated = |devrt: &Workshop, program: &Executable| {
            let run = devrt.launch(program, None, |_| {})?.checked();
            Measure::parse(&run.map_err(|why| format!("{}: {why}", self.name))?.stdout)
        };
        let round = || {
            let on_nvidia = [old, new].map(|devrt| emulated(devrt, &self.offloaded));
            let on_amd = self.for_amd.iter().map(|program| emulated(new, program));
            (on_nvidia.into_iter().chain(on_amd)).collect::<Result<Vec<_>, _>>()
        };
        let mut best = round()?;
        for _ in 1..rounds {
            (best.iter_mut().zip(round()?)).for_each(|(best, new)| *best = best.least(new));
        }
        let run_on_host = |program| Measure::parse(&succeed(&mut Command::new(program))?);
        Ok(Row {
            name: self.name,
            baseline: best[0],
            current: best[1],
            on_amd: best.split_off(2),
            host: self.on_host.as_ref().map(run_on_host).transpose()?,
        })
    }
}

fn print_beside_baseline(rows: &[Row]) {
    println!(
        "\n| Program | {BASELINE}, CPU ms | Now, CPU ms | Ratio | Of the whole process \
         | {BASELINE}, MiB | Now, MiB | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for row in rows {
        println!(
            "| {} | {:.0} | {:.0} | {:.2} | {:.2} | {:.1} | {:.1} | {:.3} |",
            row.name,
            1e3 * row.baseline.cpu,
            1e3 * row.current.cpu,
            row.time_ratio(),
            row.current.process_cpu / row.baseline.process_cpu,
            row.baseline.mib(),
            row.current.mib(),
            row.memory_ratio(),
        );
    }
}

fn print_targets(rows: &[Row]) {
    let mean_logarithm =
        rows.iter().map(|it| it.time_ratio().ln()).sum::<f64>() / rows.len() as f64;
    let worst = |what: &str, ratio: fn(&Row) -> f64| {
        let row = rows.iter().max_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        let row = row.expect("at least one program is measured");
        (format!("{what}, the worst: {}", row.name), ratio(row))
    };
    let mean = "processor time, geometric mean".to_owned();
    println!("\n| Target, as a ratio to {BASELINE} | Figure | At most | Met |");
    println!("|---|--:|--:|--:|");
    for ((what, figure), limit) in [
        ((mean, mean_logarithm.exp()), 0.75),
        (worst("processor time", Row::time_ratio), 1.05),
        (worst("peak memory", Row::memory_ratio), 1.0),
    ] {
        let is_met = if figure <= limit { "yes" } else { "NO" };
        println!("| {what} | {figure:.3} | {limit:.2} | {is_met} |");
    }
}

fn print_amd_beside_nvidia(rows: &[Row]) {
    const MOST: f64 = 2.0;
    println!(
        "\n| CPU time ÷ sm_80's: kernel / process | {} |",
        AMD.join(" | ")
    );
    println!("|---|{}", "--:|".repeat(AMD.len()));
    let mut worst = 0f64;
    for Row {
        name,
        current,
        on_amd,
        ..
    } in rows
    {
        let cells = on_amd.iter().map(|amd| {
            let (kernel, process) = (amd.cpu / current.cpu, amd.process_cpu / current.process_cpu);
            worst = worst.max(kernel);
            format!("{kernel:.2} / {process:.2}")
        });
        println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
    }
    let verdict = if worst <= MOST { "met" } else { "NOT MET" };
    println!("\nThe worst kernel is at {worst:.2}. The target is at most {MOST:.2}: {verdict}.");
}

fn print_beside_host(rows: &[Row]) {
    println!(
        "\n| Program | Host, ms | Emulator, ms | Slowdown | In CPU time | Host, MiB | Emulator, MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for row in rows {
        let (name, emulated) = (row.name, row.current);
        let Some(host) = row.host else {
            let (wall, mib) = (1e3 * emulated.wall, emulated.mib());
            println!("| {name} | | {wall:.0} | | | | {mib:.0} |");
            continue;
        };
        println!(
            "| {name} | {:.0} | {:.0} | {:.1} | {:.1} | {:.0} | {:.0} |",
            1e3 * host.wall,
            1e3 * emulated.wall,
            emulated.wall / host.wall,
            emulated.cpu / host.cpu,
            host.mib(),
            emulated.mib(),
        );
    }
}
