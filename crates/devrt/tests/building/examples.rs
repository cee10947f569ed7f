//! The examples, built as their comments say.

use crate::built_in::with_runtime;
use crate::support::*;

const CMAKE: &str =
    "cmake -G Ninja -S \"$CHECKOUT/examples/cmake\" -B out -DCMAKE_PREFIX_PATH=\"$PWD/my runtime\"";

#[test]
fn the_openmp_library_links_into_a_program_that_runs() {
    let project = with_runtime("runtime");
    project.ok("cp -r \"$CHECKOUT\"/examples/openmp-library/* .");
    project.build("--clang clang-22");
    for flags in [
        "--offload-arch=gfx90a",
        "--offload-arch=sm_80",
        "--offload-arch=sm_80 -foffload-lto",
    ] {
        project.quietly(&format!(
            "clang-22 -O2 -gline-tables-only -fopenmp {flags} -Iinclude --config=runtime/devrt.cfg --config=build/devrt.cfg estimate_pi.c"
        ));
        if flags.contains("sm_80") {
            project.emulate("", "./a.out").printed("pi is about 3.1");
        }
    }
}

#[test]
fn the_cmake_project_builds_and_ctest_runs_it_on_the_emulator() {
    let project = with_runtime("my runtime");
    project.quietly(&format!(
        "CC=clang-22 {CMAKE} -DDEVRT_ARCHITECTURES=sm_80 -DCMAKE_BUILD_TYPE=Release"
    ));
    let log = project.ok("cmake --build out").stdout;
    assert!(!log.contains("warning"), "{log}");
    project
        .ok("ctest --test-dir out --output-on-failure")
        .printed("100% tests passed");
    project.assert_launched("out/saxpy.json");

    project.ok("cmake --build out").printed("no work to do");
    project.ok("devrt build --clang clang-22 --cuda-path \"$PARTS/cuda-13\" --debug --out my*");
    project.ok("cmake --build out").printed("Building C object");
}

#[test]
fn the_cmake_package_names_a_compiler_or_architecture_that_it_is_not_for() {
    let project = with_runtime("my runtime");
    project
        .run(&format!("CC=clang-22 {CMAKE} -DDEVRT_ARCHITECTURES=sm_70"))
        .exited(1)
        .said("sm_70");
    project
        .run(&format!("rm -r out && CC=gcc {CMAKE}"))
        .exited(1)
        .said("built for clang 22");
}

#[test]
fn the_makefile_builds_the_runtime_once_and_the_workflows_steps_pass() {
    let project = Project::new();
    project.ok("cp -r \"$CHECKOUT\"/examples/make/. .");
    // Steps that fetch have a name starting with "Install"; this machine has all that already.
    let workflow = project
        .ok("cat \"$CHECKOUT/examples/ci/offload.yml\"")
        .stdout;
    let steps = workflow
        .split("- name: ")
        .skip(1)
        .filter(|step| !step.starts_with("Install"));
    let commands: Vec<_> = steps
        .filter_map(|step| step.split_once("run: ")?.1.lines().next())
        .collect();
    assert_eq!(commands.len(), 3);
    let with_cuda = "export CUDA_HOME=$PARTS/cuda-13";
    project
        .ok(&format!("{with_cuda}; {}", commands.join("; ")))
        .printed("correct")
        .said("the check found no errors")
        .never_said("warning");
    project.assert_launched("build/stats.json");
    assert!(project.text("build/devrt.sarif").contains("\"2.1.0\""));

    let before = project.times("build");
    project.ok(&format!("{with_cuda}; make")).said("up to date");
    assert_eq!(project.times("build"), before);
}
