//! The runtime defines, with the right type, every function that anyone may call, and needs
//! nothing that the GPU's driver does not supply.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use devrt_retarget::Types;
use devrt_testkit::offload::{AMD, Clang, Config, Failure, NVIDIA, Optimisation, Runtime, succeed};
use devrt_testkit::parts::{checkout, part};
use libtest_mimic::Trial;

use crate::ir;
use crate::{Scope, WORKSHOP, trial};

const FROM_NVIDIA_DRIVER: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Beginnings of the names in `omp.h` that device code may not call.
const HOST_ONLY: [&str; 15] = [
    "kmp_",
    "omp_control_tool",
    "omp_display_env",
    "omp_get_device_allocator",
    "omp_get_device_and_host_",
    "omp_get_device_memspace",
    "omp_get_devices_",
    "omp_get_gprivate_limit",
    "omp_get_interop_",
    "omp_get_mapped_ptr",
    "omp_get_memspace_num_resources",
    "omp_get_num_interop_",
    "omp_get_submemspace",
    "omp_pause_resource",
    "omp_target_",
];

pub fn trials(scope: &Scope) -> Vec<Trial> {
    let mut trials = Vec::new();
    for clang in [Clang::V19, Clang::V22, Clang::V23] {
        for arch in [NVIDIA, AMD[0]] {
            let config = Config::new(clang, Optimisation::O0).arch(arch);
            let mut add = |name, test: fn(Config) -> Result<(), Failure>| {
                trials.push(trial(format!("symbols::{name} {config}"), move || {
                    test(config)
                }));
            };
            add("constructs_and_routines_are_defined", corpus_is_defined);
            if clang == Clang::V19 || clang == Clang::V22 && scope.names("upstream") {
                add("what_upstream_exports_is_defined", upstream_is_matched);
            }
        }
    }
    let stride = if scope.is_sample() { 18 } else { 1 };
    let name = "symbols::every_architecture_lowers".into();
    trials.push(trial(name, move || every_architecture_lowers(stride)));
    trials
}

pub fn library(config: Config) -> Result<PathBuf, Failure> {
    let folder = WORKSHOP.runtime_folder(config.clang, config.runtime)?;
    let (arch, vendor) = (config.arch, vendor(config));
    Ok(match (config.runtime, config.clang) {
        (Runtime::Upstream, Clang::V19) => folder.join(format!("libomptarget-{vendor}-{arch}.bc")),
        (Runtime::Upstream, _) => part("upstream-22").join(format!("libomptarget-{vendor}.bc")),
        _ => folder.join(format!("lib/libomptarget-{vendor}-{arch}.bc")),
    })
}

fn vendor(config: Config) -> &'static str {
    if config.is_amd() { "amdgpu" } else { "nvptx" }
}

fn corpus_is_defined(config: Config) -> Result<(), Failure> {
    let corpus = checkout().join("tests/corpus/every_construct.cpp");
    let folder = WORKSHOP.temporary_folder();
    let routines = folder.path().join("every_routine.h");
    fs::write(&routines, use_of_every_routine(config)?).map_err(|e| e.to_string())?;

    let mut wanted = Types::new();
    for version in [
        ["-fopenmp-version=51", "-UOPENMP_6"],
        ["-fopenmp-version=60", "-DOPENMP_6"],
    ] {
        // What counts is all that clang emits, and the plugin rewrites or refuses some of it.
        let mut clang = WORKSHOP.clang(config.runtime(Runtime::OursWithoutPlugin))?;
        clang
            .args(["--offload-device-only", "-nogpulib"])
            .args(version);
        clang.args(["-S", "-emit-llvm", "-o-", "-include"]);
        wanted.extend(ir::printed_by(clang.args([&routines, &corpus]))?.declared);
    }
    wanted.retain(|name, _| !name.starts_with("_Z")); // the corpus's own
    assert!(wanted.len() > 130, "too few to be all: {wanted:#?}");
    require_defined(config, wanted)
}

/// Source that takes the address of each routine that this clang's headers offer to a device.
fn use_of_every_routine(config: Config) -> Result<String, Failure> {
    let mut clang = WORKSHOP.clang(config)?;
    clang.args(["--offload-host-only", "-E", "-include", "omp.h"]);
    let header = succeed(clang.args(["-xc", "/dev/null"]))?;
    let mut source = "#pragma once\n#include <omp.h>\n#include <ompx.h>\n".to_owned();
    source += "#pragma omp begin declare target\nvoid *every_routine[] = {\n";
    for line in header.lines().filter(|line| line.contains("extern ")) {
        let before_parameters = line.split('(').next().unwrap_or_default().trim_end();
        let name = before_parameters.rsplit([' ', '*']).next().unwrap_or("");
        let is_host_only = HOST_ONLY.iter().any(|start| name.starts_with(start));
        if name.contains("omp") && !name.starts_with("ompx_dump") && !is_host_only {
            source += &format!("  (void *){name},\n");
        }
    }
    Ok(source + "};\n#pragma omp end declare target\n")
}

fn upstream_is_matched(config: Config) -> Result<(), Failure> {
    const CALLABLE: [&str; 6] = ["__kmpc_", "omp_", "ompx_", "llvm_omp_", "__llvm_", "__cxa_"];
    // Not `memset`, which LLVM 22's runtime gives another type than C does.
    const C_LIBRARY: [&str; 5] = ["__assert_fail", "free", "malloc", "memcmp", "printf"];
    let upstream = library(config.runtime(Runtime::Upstream))?;
    let mut wanted = ir::interface(config.clang, &upstream, config.arch)?.defined;
    wanted.retain(|name, _| {
        CALLABLE.iter().any(|start| name.starts_with(start)) || C_LIBRARY.contains(&name.as_str())
    });
    // Ours is in a module of its own, which `host_call.c` links and runs.
    wanted.remove("__llvm_omp_host_call");
    assert!(wanted.len() > 130, "too few to be all: {wanted:#?}");
    require_defined(config, wanted)
}

/// The OpenMPOpt pass knows a function by its exact type, so a near miss counts as missing.
fn require_defined(config: Config, wanted: Types) -> Result<(), Failure> {
    let mut runtime = ir::interface(config.clang, &library(config)?, config.arch)?;
    if config.is_amd() {
        let folder = WORKSHOP.runtime_folder(config.clang, config.runtime)?;
        let output = folder.join(".devrt/amdgpu-lto/output.bc");
        let output = ir::interface(config.clang, &output, config.arch)?;
        runtime.defined.extend(output.defined);
        runtime.declared.extend(output.declared);
    }
    let wanted = (wanted.iter().chain(&runtime.declared))
        .filter(|(name, _)| config.is_amd() || !FROM_NVIDIA_DRIVER.contains(&name.as_str()));
    let faults = runtime.lacks(wanted);
    match faults.is_empty() {
        true => Ok(()),
        false => Err(faults.join("; ")),
    }
}

/// Builds all architectures, and lowers one in every `stride` to assembly.
fn every_architecture_lowers(stride: usize) -> Result<(), Failure> {
    let folder = WORKSHOP.temporary_folder();
    let mut build = WORKSHOP.devrt();
    build.args(["build", "--clang", "clang-22", "--arch", "all", "--out"]);
    succeed(build.arg(folder.path()))?;

    let files = fs::read_dir(folder.path().join("lib")).map_err(|e| e.to_string())?;
    let mut libraries: Vec<_> = (files.flatten())
        .filter_map(|file| {
            let name = file.file_name().into_string().ok()?;
            let arch = name.strip_suffix(".bc")?.splitn(3, '-').nth(2)?;
            Some((arch.to_owned(), file.path()))
        })
        .collect();
    libraries.sort();
    assert!(libraries.len() > 60, "too few to be all: {libraries:#?}");
    for (arch, path) in libraries.into_iter().step_by(stride) {
        // Clang's front end knows fewer architectures than its back end.
        let mut llc = Command::new("llc-22");
        // Left to itself it takes the oldest PTX that has the architecture, which clang never does.
        let number = arch
            .strip_prefix("sm_")
            .and_then(|number| number.parse::<u32>().ok());
        llc.args(
            number
                .filter(|&number| number < 75)
                .map(|_| "-mattr=+ptx63"),
        );
        let assembly = succeed(llc.args([&format!("-mcpu={arch}"), "-o=-"]).arg(path))?;
        if !assembly.contains(&arch) || !assembly.contains("__kmpc_target_init") {
            return Err(format!("the assembly for {arch} is not the runtime's"));
        }
    }
    Ok(())
}
