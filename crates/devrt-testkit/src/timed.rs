//! The programs in `benches/emulator`, which time themselves.

use std::path::PathBuf;

use serde::Deserialize;

use crate::offload::Failure;
use crate::parts::checkout;

pub const PROGRAMS: [&str; 7] = [
    "triad",
    "stencil",
    "divergent",
    "calls",
    "dot",
    "matmul",
    MILLION_BLOCKS,
];
/// It measures what starting a block costs, which a host thread has no need to do.
pub const MILLION_BLOCKS: &str = "million_blocks";

/// Those that are `wanted`, or all if none is.
pub fn chosen(wanted: &[String]) -> Vec<&'static str> {
    let is_wanted = |name: &&str| wanted.is_empty() || wanted.iter().any(|it| it == name);
    PROGRAMS.into_iter().filter(is_wanted).collect()
}

pub fn source(name: &str) -> PathBuf {
    checkout().join(format!("benches/emulator/{name}.c"))
}

/// What a program prints about itself. Times are in seconds.
#[derive(Clone, Copy, Deserialize)]
pub struct Measure {
    /// This and `cpu` are of the kernel's fastest run.
    pub wall: f64,
    pub cpu: f64,
    /// With loading the kernel, the copies, all runs and the program's own work.
    pub process_cpu: f64,
    pub peak_kib: f64,
    pub mapped_bytes: f64,
}

impl Measure {
    pub fn parse(printed: &str) -> Result<Self, Failure> {
        serde_json::from_str(printed).map_err(|error| format!("{error} in `{printed}`"))
    }

    pub fn least(self, other: Self) -> Self {
        Self {
            wall: self.wall.min(other.wall),
            cpu: self.cpu.min(other.cpu),
            process_cpu: self.process_cpu.min(other.process_cpu),
            peak_kib: self.peak_kib.min(other.peak_kib),
            ..self
        }
    }

    pub fn mib(self) -> f64 {
        self.peak_kib / 1024.0
    }
}
