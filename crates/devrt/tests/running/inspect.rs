//! `devrt inspect`.

use std::fs;
use std::path::Path;
use std::process::Command;

use devrt_testkit::offload::{Clang, Config, Optimisation, Runtime};
use serde_json::{Value, json};

use crate::gpu::with_card;
use crate::support::*;

fn inspect(options: &str, file: &Path) -> Value {
    finish(devrt(&format!("inspect --json {options}")).arg(file))
        .succeeded()
        .json()
}

fn kernel<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut kernels = report["images"][0]["kernels"].as_array().unwrap().iter();
    kernels
        .find(|kernel| kernel["name"].as_str().unwrap().contains(name))
        .unwrap()
}

fn calls(kernel: &Value, function: &str) -> bool {
    kernel["runtime_calls"]
        .as_array()
        .unwrap()
        .contains(&json!(function))
}

#[test]
fn a_programs_figures_are_those_of_nvidias_linker() {
    let mut clang = WORKSHOP.clang(v22()).unwrap();
    clang
        .args(["-Xoffload-linker", "--verbose", "-v", "-o"])
        .arg(kept("verbose"));
    let log = finish(clang.arg(fixture("scenes.c"))).succeeded().stderr;
    let report = inspect("", &kept("verbose"));
    assert_eq!(report["architectures"], json!(["sm_80"]));
    assert!(report["llvm"].as_str().unwrap().starts_with("22."));
    assert_eq!(report["problems"], json!([]));

    let sum = kernel(&report, "sum_to");
    assert_eq!(sum["mode"], "spmd");
    let (_, about) = log
        .rsplit_once(&format!("for '{}'", sum["name"].as_str().unwrap()))
        .unwrap();
    let usage = about.lines().nth(1).unwrap();
    assert!(
        usage.contains(&format!("used {} registers", sum["registers"])),
        "{usage}"
    );
    assert!(
        usage.contains(&format!(" {} bytes smem", sum["shared_bytes"])),
        "{usage}"
    );
}

#[test]
fn modes_and_calls_are_read_from_cubins_bitcode_and_code_objects() {
    let unoptimised = Config::new(Clang::V22, Optimisation::O0);
    for (file, format, arch) in [
        (build("O0", unoptimised, "scenes.c", &[]), "cubin", "sm_80"),
        (
            build("lto.o", unoptimised, "scenes.c", &["-c", "-foffload-lto"]),
            "bitcode",
            "sm_80",
        ),
        (
            build("amd", unoptimised.arch("gfx90a"), "scenes.c", &[]),
            "code-object",
            "gfx90a",
        ),
    ] {
        let report = inspect("", &file);
        assert_eq!(report["images"][0]["format"], format);
        assert_eq!(report["architectures"], json!([arch]));
        let (sum, overrun) = (kernel(&report, "sum_to"), kernel(&report, "overrun"));
        assert_eq!(
            (&sum["mode"], &overrun["mode"]),
            (&json!("spmd"), &json!("generic"))
        );
        assert_eq!(sum["registers"].is_u64(), format != "bitcode");
        if format == "bitcode" {
            assert!(calls(sum, "__kmpc_parallel_60") && !calls(overrun, "__kmpc_parallel_60"));
        }
    }
}

#[test]
fn calls_that_were_not_inlined_are_listed() {
    let config = Config::new(Clang::V19, Optimisation::O0).runtime(Runtime::Upstream);
    let report = inspect("", &build("upstream", config, "scenes.c", &[]));
    let reduce = "__kmpc_nvptx_teams_reduce_nowait_v2";
    assert!(calls(kernel(&report, "sum_to"), reduce) && !calls(kernel(&report, "overrun"), reduce));
}

#[test]
fn a_runtime_suits_only_the_clang_that_made_it() {
    for (made, other, objection) in [(Clang::V22, 19, "newer"), (Clang::V19, 22, "interface")] {
        let folder = WORKSHOP
            .runtime_folder(made, Runtime::Ours)
            .unwrap()
            .join("lib");
        let bitcode = folder.join("libomptarget-nvptx-sm_80.bc");
        let refused = inspect(&format!("--clang clang-{other}"), &bitcode);
        assert_eq!(refused["clang"]["usable"], false);
        assert!(
            refused["clang"]["reason"]
                .as_str()
                .unwrap()
                .contains(objection)
        );

        let own = format!("--clang clang-{}", made as u8);
        let archive = inspect(&own, &folder.join("libomptarget.devicertl.a"));
        assert_eq!(archive["clang"]["usable"], true);
        assert_eq!(
            archive["architectures"],
            json!(["sm_60", "sm_80", "gfx90a", "gfx942", "gfx1100"])
        );
    }
}

#[test]
fn it_says_why_a_program_does_not_run_on_this_gpu() {
    let mut inspect = devrt("inspect");
    inspect.arg(&*SCENES);
    with_card("h100", inspect)
        .succeeded()
        .printed("SPMD")
        .said("--offload-arch=sm_90");
}

#[test]
fn cuda_13_is_named_as_the_reason_that_llvm_19_finds_no_device() {
    let cuda = format!("--cuda-path={}", Clang::V22.cuda().display());
    let config = Config::new(Clang::V19, Optimisation::O2);
    let program = build("too-new", config, "answer.c", &[&cuda]);
    finish(devrt("inspect").arg(program))
        .succeeded()
        .said("CUDA 13");
}

#[test]
fn damaged_files_are_described_or_refused_but_never_crash() {
    let folder = folder();
    let file = folder.path().join("damaged");
    finish(devrt("inspect").arg(fixture("answer.c")))
        .exited(1)
        .said("neither");
    let libraries = WORKSHOP
        .runtime_folder(Clang::V22, Runtime::Ours)
        .unwrap()
        .join("lib");
    let names = ["libomptarget-nvptx.bc", "libomptarget.devicertl.a"];
    for original in names
        .map(|name| libraries.join(name))
        .iter()
        .chain([&*SCENES])
    {
        let bytes = fs::read(original).unwrap();
        for step in [3, 61, 997, 4099] {
            let mut garbled = bytes.clone();
            garbled
                .iter_mut()
                .skip(24)
                .step_by(step)
                .for_each(|byte| *byte = !*byte);
            for damaged in [&garbled[..], &bytes[..bytes.len() / step]] {
                fs::write(&file, damaged).unwrap();
                let mut inspect = Command::new(DEVRT);
                let done = finish(inspect.env_clear().arg("inspect").arg(&file));
                assert!(matches!(done.status.code(), Some(0 | 1)), "{done:?}");
            }
        }
    }
}
