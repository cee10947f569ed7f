//! A plain CUDA driver program, compiled against NVIDIA's header, on the stand-in driver.

use std::path::PathBuf;
use std::sync::LazyLock;

use devrt_testkit::parts::part;

use crate::support::{Finished, devrt, finish, fixture, kept};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut link = devrt("run -- cc -Wall -Werror -pthread -I");
    link.arg(part("cuda-13").join("include"))
        .arg(fixture("driver_api.c"));
    finish(link.args(["-lcuda", "-o"]).arg(kept("driver_api"))).succeeded();
    kept("driver_api")
});

fn passes(test: &str) -> Finished {
    let mut run = devrt("run --timeout 120 --");
    finish(run.arg(&*PROGRAM).arg(test).arg(fixture("kernels.ptx")))
        .succeeded()
        .printed(&format!("{test} passed"))
        .never_said("no kernel")
}

#[test]
fn parameters_go_one_by_one_or_packed() {
    passes("parameters");
}

#[test]
fn memory_is_filled_copied_managed_and_registered() {
    passes("memory");
}

#[test]
fn streams_run_beside_the_host_and_wait_for_events() {
    passes("streams");
}

#[test]
fn the_default_stream_waits_for_blocking_ones() {
    passes("default_stream");
}

#[test]
fn host_threads_share_the_device() {
    passes("threads");
}

#[test]
fn misuse_gets_its_error_code_and_a_reason() {
    passes("misuse").said("with a grid of [0, 1, 1]");
}
