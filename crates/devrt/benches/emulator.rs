//! `make bench-emulator`: how much slower and larger the programs of `benches/emulator` are on the
//! emulator than on one host thread.

use std::error::Error;
use std::path::Path;
use std::process::Command;

use devrt_testkit::offload::{Clang, Config, Optimisation, Workshop, succeed};
use devrt_testkit::parts::checkout;
use serde::Deserialize;

/// What a program prints about itself. Times are of its fastest run, in seconds.
#[derive(Deserialize)]
struct Measure {
    wall: f64,
    cpu: f64,
    peak_kib: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let workshop = Workshop::new(env!("CARGO_BIN_EXE_devrt"), env!("CARGO_TARGET_TMPDIR"));
    println!(
        "The emulator has {} cores.\n",
        std::thread::available_parallelism()?
    );
    println!(
        "| Program | Host, ms | Emulator, ms | Slowdown | In CPU time | Host, MiB | Emulator, MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for name in ["triad", "dot", "matmul"] {
        let source = checkout().join(format!("benches/emulator/{name}.c"));
        let host = on_host(&workshop, &source)?;
        let emulated = emulated(&workshop, &source)?;
        println!(
            "| {name} | {:.0} | {:.0} | {:.1} | {:.1} | {:.0} | {:.0} |",
            1e3 * host.wall,
            1e3 * emulated.wall,
            emulated.wall / host.wall,
            emulated.cpu / host.cpu,
            host.peak_kib / 1024.0,
            emulated.peak_kib / 1024.0,
        );
    }
    let blocks = emulated(
        &workshop,
        &checkout().join("benches/emulator/million_blocks.c"),
    )?;
    println!(
        "\nA million blocks take {:.1} s and {:.0} MiB.",
        blocks.wall,
        blocks.peak_kib / 1024.0
    );
    Ok(())
}

fn on_host(workshop: &Workshop, source: &Path) -> Result<Measure, Box<dyn Error>> {
    let folder = workshop.temporary_folder();
    let program = folder.path().join("program");
    succeed(
        Command::new(Clang::V22.program())
            .arg("-O2")
            .arg(source)
            .arg("-o")
            .arg(&program),
    )?;
    Ok(serde_json::from_str(&succeed(&mut Command::new(program))?)?)
}

fn emulated(workshop: &Workshop, source: &Path) -> Result<Measure, Box<dyn Error>> {
    let program = workshop.compile(Config::new(Clang::V22, Optimisation::O2), [source])?;
    let run = workshop.launch(&program, None, |_| {})?.checked()?;
    Ok(serde_json::from_str(&run.stdout)?)
}
