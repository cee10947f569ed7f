//! Makes a folder that tests a GPU on a machine with nothing but NVIDIA's driver, and runs there.
//!
//! ```text
//! gpu-bundle assemble TOOLS FOLDER ARCH...   TOOLS is cargo's, as `target/debug`
//! gpu-bundle report [--device emulator]      in that folder, where `./report` calls it
//! ```

mod assemble;
mod report;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use devrt_testkit::programs::Program;
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CONTENTS_FILE: &str = "contents.json";
const INSTRUCTIONS_FOLDER: &str = "instructions";

/// What was built for one architecture. Only the `gpu-bundle` beside it ever reads it.
#[derive(Deserialize, Serialize)]
struct Suite {
    arch: String,
    programs: Vec<(PathBuf, Program)>,
    benchmarks: Vec<Benchmark>,
}

#[derive(Deserialize, Serialize)]
struct Benchmark {
    path: PathBuf,
    kernel: String,
    contender: String,
    is_upstream: bool,
}

fn main() -> ExitCode {
    let arguments = std::env::args().skip(1).map(|word| &*word.leak());
    let passed = match arguments.collect::<Vec<&str>>()[..] {
        ["assemble", tools, folder, ref architectures @ ..] => {
            assemble::assemble(Path::new(tools), Path::new(folder), architectures).map(|()| true)
        }
        ["report"] => report::report("gpu"),
        ["report", "--device", device @ ("gpu" | "emulator")] => report::report(device),
        _ => Err("usage: ./report [--device emulator]".into()),
    };
    match passed.inspect_err(|error| eprintln!("error: {error}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
