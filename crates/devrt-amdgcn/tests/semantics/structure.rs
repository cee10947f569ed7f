//! What lies between instructions: a kernel's start, calls, and the addresses of variables.

use std::fs;
use std::process::Command;

use devrt_amdgcn::Architecture;
use devrt_testkit::offload::{Failure, succeed};
use tempfile::TempDir;

use crate::bench::{Bench, failure};

const KERNELS: &str = include_str!("structure.s");

pub fn check(card: Architecture) -> Result<(), Failure> {
    let (plain, traced) = (load(card, &[])?, load(card, &["--emit-relocs"])?);
    let last_lane = u64::from(card.lanes()) - 1;
    assert_eq!(
        words(&plain, "starts", 3)?,
        [0, 1, 2].map(|block| block + last_lane)
    );
    assert_eq!(words(&plain, "calls", 1)?, [6, 18, 1_000_018]);
    if card.is_gfx9() {
        assert_eq!(words(&plain, "preloads", 1)?, [42]);
    }
    for bench in [&plain, &traced] {
        assert_eq!(words(bench, "folds_offsets", 1)?, [2, 3, 6, 1, 8, 3]);
    }
    assert_eq!(words(&plain, "overruns", 1)?, [3]);
    stops(
        &traced,
        "overruns",
        1,
        "past the end of the variable `first`",
    )?;
    assert_eq!(words(&plain, "skips", 1)?, [1]);
    stops(&plain, "skips", 2, "unsupported instruction `s_rfe_b64`")?;
    stops(&plain, "runs_off_the_end", 1, "the end of a function")
}

fn words<const N: usize>(bench: &Bench, kernel: &str, blocks: u32) -> Result<[u64; N], Failure> {
    let mut words = [u64::from(u32::MAX); N];
    bench.launch(kernel, blocks, [&mut words])?;
    Ok(words)
}

fn stops(bench: &Bench, kernel: &str, blocks: u32, cause: &str) -> Result<(), Failure> {
    match words::<1>(bench, kernel, blocks) {
        Err(report) if report.contains(cause) => Ok(()),
        other => Err(format!("`{kernel}` should stop with {cause}: {other:?}")),
    }
}

fn load(card: Architecture, linker_flags: &[&str]) -> Result<Bench, Failure> {
    let code = KERNELS.replace("gfx9:", if card.is_gfx9() { "" } else { "//" });
    let mut text = format!(
        "{code}.amdgpu_metadata\n---\namdhsa.version: [1, 2]\n\
         amdhsa.target: amdgcn-amd-amdhsa--{card}\namdhsa.kernels:\n"
    );
    for line in KERNELS.lines().filter_map(|it| it.strip_prefix("kernel ")) {
        let (name, lanes) = (line.split(',').next().unwrap_or(line), card.lanes());
        text += &format!(
            "  - {{ .name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 8, \
             .kernarg_segment_align: 8, .group_segment_fixed_size: 0, \
             .private_segment_fixed_size: 0, .wavefront_size: {lanes}, .sgpr_count: 40, \
             .vgpr_count: 8, .max_flat_workgroup_size: 64 }}\n"
        );
    }
    let folder = TempDir::new().map_err(failure)?;
    fs::write(
        folder.path().join("k.s"),
        text + "...\n.end_amdgpu_metadata\n",
    )
    .map_err(failure)?;
    succeed(
        Command::new("llvm-mc-22")
            .args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={card}")])
            .args(["-filetype=obj", "k.s", "-o", "k.o"])
            .current_dir(&folder),
    )?;
    succeed(
        Command::new("ld.lld-22")
            .args(["-shared", "k.o", "-o", "k.co"])
            .args(linker_flags)
            .current_dir(&folder),
    )?;
    Bench::load(
        &fs::read(folder.path().join("k.co")).map_err(failure)?,
        card,
    )
}
