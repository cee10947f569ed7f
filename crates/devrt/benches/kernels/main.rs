//! `make bench`: what each kernel of `benches/kernels` costs on our runtime, on LLVM's and in CUDA.
//!
//! Prints one table and the targets, and leaves them with the plot in `target/tmp/bench`.

mod plot;
mod results;
mod table;
mod targets;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use devrt_testkit::kernels::KERNELS;
use devrt_testkit::offload::Workshop;

use crate::results::Results;

#[derive(Parser)]
struct Options {
    /// Measure only these kernels
    #[arg(value_parser = KERNELS)]
    kernels: Vec<String>,
    /// Measure only our runtime, and take the peers' figures from the last run that has them
    #[arg(long)]
    reuse_peers: bool,
    /// Also write the plot to this file
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let workshop = Workshop::new(env!("CARGO_BIN_EXE_devrt"), scratch);
    let folder = scratch.join("bench");
    fs::create_dir_all(&folder)?;

    let mut kernels = KERNELS.to_vec();
    if !options.kernels.is_empty() {
        kernels.retain(|kernel| options.kernels.iter().any(|name| name == kernel));
    }
    let results = Results::measure(&workshop, kernels, &folder, options.reuse_peers)?;

    let report = format!("{}\n{}", table::render(&results), targets::render(&results));
    print!("{report}");
    fs::write(folder.join("kernels.md"), report)?;
    let plot = plot::render(&results);
    for path in [folder.join("kernels.svg")].iter().chain(&options.plot) {
        fs::write(path, &plot)?;
    }
    eprintln!("The table and the plot are in {}.", folder.display());
    Ok(())
}
