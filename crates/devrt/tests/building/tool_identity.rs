//! A tool is known by its content, so relinking clang costs a developer of LLVM nothing.

use crate::support::*;

const CLANG: &str = "--clang llvm/bin/clang";
const CHANGE_CLANG: &str = "cp llvm/bin/clang new && echo more >>new && mv new llvm/bin/clang";

fn built_with_private_clang(options: &str) -> Project {
    let project = Project::library();
    project.private_clang("llvm", 22);
    project.build(&format!("{CLANG} {options}"));
    project
}

#[test]
fn a_touched_or_identically_relinked_clang_runs_no_step() {
    let project = built_with_private_clang("");
    project.ok("touch llvm/bin/clang");
    project.build(CLANG).assert_up_to_date();
    project.ok("cp llvm/bin/clang new && mv new llvm/bin/clang");
    project.build(CLANG).assert_up_to_date();
}

#[test]
fn a_changed_clang_recompiles_and_equal_bytes_leave_the_outputs_untouched() {
    let project = built_with_private_clang("");
    let before = project.times("build");
    project.ok(CHANGE_CLANG);
    let again = project
        .build(CLANG)
        .said("compile one.c for sm_80: its tool changed");
    assert!(again.steps("link").is_empty(), "{}", again.run.stderr);
    assert_eq!(project.times("build"), before);
}

#[test]
fn a_change_to_a_library_that_clang_loads_counts() {
    let project = Project::library();
    let build = "LD_LIBRARY_PATH=$PWD/libs devrt build --manifest . --clang clang-22";
    project
        .ok("mkdir libs && cp $(ldd /usr/bin/clang-22 | awk '/libclang-cpp/ { print $3 }') libs");
    project.built_by(build);
    project.built_by(build).assert_up_to_date();
    project.ok("echo more | tee -a libs/*");
    project
        .built_by(build)
        .said("compile one.c for sm_80: its tool changed");
}

#[test]
fn a_change_to_the_compiler_behind_a_wrapper_counts() {
    let project = Project::library();
    project.private_clang("llvm", 22);
    project.script("bin/mycc", "exec \"$HOME/llvm/bin/clang\" \"$@\"");
    project.build("--clang mycc");
    project.ok("touch bin/mycc llvm/bin/clang");
    project.build("--clang mycc").assert_up_to_date();
    project.ok(CHANGE_CLANG);
    project
        .build("--clang mycc")
        .said("compile one.c for sm_80: its tool changed");
}

#[test]
fn identity_by_version_ignores_a_changed_clang_but_not_another_release() {
    let by_version = "--tool-identity version";
    let project = built_with_private_clang(by_version);
    project.ok(CHANGE_CLANG);
    project
        .build(&format!("{CLANG} {by_version}"))
        .assert_up_to_date();
    project
        .build(&format!("--clang clang-19 {by_version}"))
        .said("link sm_80: its tool changed");
}
