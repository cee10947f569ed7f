//! `devrt doctor`.

use std::fs;
use std::os::unix::fs::symlink;

use devrt_testkit::offload::{Clang, Runtime, with_rocm};
use devrt_testkit::parts::part;
use serde_json::Value;

use crate::gpu::with_card;
use crate::support::*;

/// The named check of a `--json` report, once every problem is seen to have a cure.
fn check(run: &Finished, name: &str) -> Value {
    let report = run.json();
    assert_eq!(report["ok"], run.status.success());
    let checks = report["checks"].as_array().unwrap();
    for check in checks.iter().filter(|check| check["status"] != "ok") {
        assert!(check["cures"][0].is_string(), "{check}");
    }
    checks
        .iter()
        .find(|check| check["name"] == name)
        .unwrap()
        .clone()
}

#[test]
fn a_healthy_machine_ends_by_running_a_kernel() {
    finish(&mut devrt("doctor"))
        .succeeded()
        .printed("libomptarget.so")
        .printed("clang loads it from devrt.cfg")
        .printed("the right sum on the emulator");
}

#[test]
fn a_stale_runtime_on_library_path_is_found_with_its_cure() {
    let stale = folder();
    let old = WORKSHOP.runtime_folder(Clang::V19, Runtime::Ours).unwrap();
    let planted = stale.path().join("libomptarget-nvptx.bc");
    fs::copy(old.join("lib/libomptarget-nvptx-sm_80.bc"), &planted).unwrap();
    let mut doctor = devrt("doctor --json --clang clang-22");
    doctor.env(
        "LIBRARY_PATH",
        format!("/opt/my libs:{}", stale.path().display()),
    );
    let run = finish(&mut doctor).exited(1);

    let runtime = check(&run, "device runtime");
    assert!(
        runtime["message"]
            .as_str()
            .unwrap()
            .contains(planted.to_str().unwrap())
    );
    assert!(runtime["notes"][0].as_str().unwrap().contains("LLVM 19"));
    assert_eq!(runtime["cures"][0], "export LIBRARY_PATH='/opt/my libs'");
    // What devrt compiles itself does not fall into the trap.
    assert_eq!(check(&run, "kernel")["status"], "ok");
}

#[test]
fn a_fitting_runtime_on_library_path_is_named() {
    let libraries = WORKSHOP
        .runtime_folder(Clang::V22, Runtime::Ours)
        .unwrap()
        .join("lib");
    let path = format!("{0}:{0}/nvptx64-nvidia-cuda", libraries.display());
    let run = finish(devrt("doctor --json --clang clang-22").env("LIBRARY_PATH", path));
    let runtime = check(&run.succeeded(), "device runtime");
    assert_eq!(runtime["status"], "ok");
    assert!(
        runtime["notes"][1]
            .as_str()
            .unwrap()
            .ends_with("libompdevice.a`, through LIBRARY_PATH")
    );
}

#[test]
fn a_bare_machine_gets_a_cure_for_each_lack() {
    let home = folder();
    let mut doctor = devrt("doctor --json");
    let run = finish(
        doctor
            .env_clear()
            .env("HOME", home.path())
            .env("PATH", home.path()),
    )
    .exited(1);
    assert!(
        check(&run, "clang")["cures"]
            .to_string()
            .contains("apt install clang-22")
    );
    assert!(
        check(&run, "CUDA")["cures"]
            .to_string()
            .contains("pip install")
    );
}

#[test]
fn clang_19_is_told_what_it_lacks_and_which_cuda_suits_it() {
    let run = finish(&mut devrt("doctor --json --clang clang-19")).exited(1);
    assert!(
        check(&run, "host library")["cures"]
            .to_string()
            .contains("libomp-19-dev")
    );
    assert!(
        check(&run, "CUDA")["cures"]
            .to_string()
            .contains("cuda-nvcc-tools=12")
    );
    assert_eq!(check(&run, "kernel")["status"], "error");
}

#[test]
fn amds_maths_library_is_found_missing_or_too_old() {
    let doctor = || devrt("doctor --json --clang clang-22 --arch gfx90a");
    let run = finish(&mut with_rocm(doctor())).succeeded();
    assert_eq!(check(&run, "ROCm")["status"], "ok");
    assert!(check(&run, "kernel").to_string().contains("for gfx90a"));

    // As in Debian 12, there is nothing for the code object version that clang 22 writes.
    let (old, libraries) = (
        folder(),
        part("rocm-device-libs").join("lib/amdgcn/bitcode"),
    );
    for file in fs::read_dir(libraries).unwrap().flatten() {
        if file.file_name() != "oclc_abi_version_600.bc" {
            symlink(file.path(), old.path().join(file.file_name())).unwrap();
        }
    }
    let empty = folder();
    for (libraries, verdict) in [(&old, "too old"), (&empty, "does not find")] {
        let run = finish(doctor().env("HIP_DEVICE_LIB_PATH", libraries.path())).succeeded();
        let rocm = check(&run, "ROCm").to_string();
        assert!(rocm.contains(verdict), "{rocm}");
        assert!(rocm.contains("rocm-device-libs=6.4.3"), "{rocm}");
    }
}

#[test]
fn a_driver_without_its_link_is_noticed() {
    let run = with_card("a100", devrt("doctor --json")).succeeded();
    assert!(check(&run, "GPUs")["cures"].to_string().contains("ln -s"));
    assert!(
        check(&run, "kernel")["message"]
            .as_str()
            .unwrap()
            .ends_with("on the Pretend A100")
    );
}
