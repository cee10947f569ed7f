//! The choice of device, and the path that a run on a GPU takes. A script stands in for
//! `nvidia-smi`, and a copy of the emulator's driver for NVIDIA's.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::*;

/// As in a container, there is no `libcuda.so` link.
static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = kept("driver");
    fs::create_dir_all(&folder).unwrap();
    let mut copy = devrt("run -- sh -c");
    copy.arg(r#"cp "${LD_LIBRARY_PATH%%:*}/libcuda.so.1" "$0""#)
        .arg(&folder);
    finish(&mut copy).succeeded();
    folder
});

pub fn with_card(card: &str, mut command: Command) -> Finished {
    finish(
        command
            .env("PATH", path_with(card))
            .env("LD_LIBRARY_PATH", &*DRIVER),
    )
}

#[test]
fn auto_takes_a_gpu_and_says_so() {
    with_card("a100", scene("", ""))
        .succeeded()
        .printed("sum 500500")
        .said("running on the Pretend A100 (sm_80)")
        .never_said("no kernel");
}

#[test]
fn a_run_without_kernels_says_so_on_a_gpu_too() {
    with_card("a100", scene("--device gpu", "idle"))
        .succeeded()
        .said("no kernel was launched");
}

#[test]
fn auto_passes_over_a_gpu_that_cannot_do_the_job() {
    with_card("h100", scene("", ""))
        .succeeded()
        .said("no code for the Pretend H100");
    with_card("a100", scene("--seed 1", ""))
        .succeeded()
        .said("since --seed needs it");
}

#[test]
fn a_demand_for_a_gpu_is_never_met_by_the_emulator() {
    finish(&mut scene("--device gpu", ""))
        .exited(1)
        .said("no GPU was found");
    with_card("a100", scene("--device gpu --profile", ""))
        .exited(1)
        .said("needs the emulator");
}
