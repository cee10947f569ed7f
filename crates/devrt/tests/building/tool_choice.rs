//! Which clang, llvm-link and opt are taken, and what happens where there is none to take.

use std::path::Path;

use crate::support::*;

/// The choice is made before any step, so a dry run shows it.
const BUILD: &str = "devrt build --manifest . -n";

#[test]
fn each_level_of_the_order_of_compilers_wins_when_it_should() {
    let project = Project::library();
    project.link("tree/bin/clang", "/usr/bin/clang-19");
    project.write("empty-tree/CMakeCache.txt", "");
    project.link("cross/bin/clang", "/usr/bin/clang-19");
    project.write(
        "cross/CMakeFiles/3.25.1/CMakeSystem.cmake",
        "set(CMAKE_CROSSCOMPILING \"TRUE\")\n",
    );
    for (variables, options, path, reason) in [
        (
            "CC=clang-15",
            "--llvm-build-dir tree --clang clang-22",
            "/usr/bin/clang-22",
            "--clang",
        ),
        (
            "CC=clang-15",
            "--llvm-build-dir tree -D LIBOMPTARGET_NVPTX_CUDA_COMPILER=clang-22",
            "/usr/bin/clang-22",
            "CUDA_COMPILER",
        ),
        (
            "CC=clang-15",
            "--llvm-build-dir tree",
            "tree/bin/clang",
            "build tree",
        ),
        (
            "CC=clang-15",
            "--llvm-build-dir cross",
            "/usr/bin/clang-15",
            "host compiler",
        ),
        (
            "CC=clang-15",
            "--llvm-build-dir tree -D CMAKE_CROSSCOMPILING=ON",
            "/usr/bin/clang-15",
            "host compiler",
        ),
        (
            "CC=clang-15",
            "--llvm-build-dir empty-tree",
            "/usr/bin/clang-15",
            "host compiler",
        ),
        (
            "CC='ccache clang-19 -O2'",
            "",
            "/usr/bin/clang-19",
            "host compiler",
        ),
        (
            "CC=clang-15",
            "-D CMAKE_C_COMPILER=clang-19",
            "/usr/bin/clang-19",
            "CMAKE_C_COMPILER",
        ),
        ("CC=gcc", "", "/usr/bin/clang-22", "CC (`gcc`) is not clang"),
        ("", "", "/usr/bin/clang-22", "newest usable clang on PATH"),
    ] {
        let build = project
            .built_by(&format!("{variables} {BUILD} {options}"))
            .said(reason);
        assert_eq!(
            build.tool("clang").0,
            project.path(path),
            "{variables} {options}"
        );
    }
}

#[test]
fn llvm_link_and_opt_are_those_named_else_the_compilers_own_else_the_build_trees() {
    let project = Project::library();
    project.private_clang("bare", 22);
    for tool in ["llvm-link", "opt"] {
        for folder in ["tree/bin", "named"] {
            project.link(&format!("{folder}/{tool}"), format!("/usr/bin/{tool}-22"));
        }
    }
    for (options, link, opt) in [
        (
            "--clang clang-22 --llvm-link named/llvm-link --opt named/opt",
            "named/llvm-link",
            "named/opt",
        ),
        (
            "--clang clang-22 -D LIBOMPTARGET_NVPTX_BC_LINKER=named/llvm-link",
            "named/llvm-link",
            "/usr/bin/opt-22",
        ),
        (
            "--clang clang-22",
            "/usr/bin/llvm-link-22",
            "/usr/bin/opt-22",
        ),
        (
            "--clang bare/bin/clang",
            "tree/bin/llvm-link",
            "tree/bin/opt",
        ),
    ] {
        let build = project.built_by(&format!("{BUILD} --llvm-build-dir tree {options}"));
        let found = [build.tool("llvm-link").0, build.tool("opt").0];
        assert_eq!(found, [project.path(link), project.path(opt)], "{options}");
    }
}

#[test]
fn the_compilers_own_tools_are_found_through_a_wrapper_which_sees_every_compile() {
    let project = Project::library();
    project.script(
        "bin/mpicc",
        "echo \"$@\" >>\"$HOME/log\"; exec clang-19 \"$@\"",
    );
    let build = project.build("--clang mpicc");
    assert_eq!(
        build.tool("opt"),
        (Path::new("/usr/lib/llvm-19/bin/opt"), "the compiler's own")
    );
    let log = project.text("log");
    assert!(
        log.lines()
            .any(|line| line.contains("sm_80") && line.contains("one.c"))
    );

    project.build("--clang clang-19 --out direct");
    assert_eq!(
        project.contents("build/lib"),
        project.contents("direct/lib")
    );
}

#[test]
fn a_named_tool_that_will_not_do_is_refused_and_never_swapped() {
    let project = Project::library();
    let refuses = |options: &str| project.refuses(&format!("devrt build --manifest . {options}"));
    refuses("--clang gcc").said("gcc` is not clang");
    refuses("--clang clang-99").said("`clang-99` was not found");
    refuses("--llvm-build-dir nowhere").said("`nowhere` is not a folder");
    refuses("--cuda-path bin").said("not a CUDA installation");
    for option in ["--llvm-link llvm-link-19", "--opt opt-19"] {
        let refusal = refuses(&format!("--clang clang-22 {option}"));
        refusal
            .said("mixed LLVM versions")
            .said("(LLVM 19.")
            .said("(LLVM 22.");
    }
    project
        .refuses("devrt build --clang clang-15")
        .said("needs clang 19 or later");
}

#[test]
fn no_clang_is_an_error_or_with_if_possible_a_notice() {
    let project = Project::library();
    let build = "PATH=$PWD/bin devrt build";
    project
        .refuses(build)
        .said("error: not building: clang not found");
    let skipped = project
        .built_by(&format!("{build} --if-possible"))
        .said("note: not building: clang not found");
    assert_eq!(skipped.status(), "skipped");
    assert_eq!(
        project.build("--clang gcc --if-possible").status(),
        "skipped"
    );
    project.refuses("devrt build --if-possible --arch sm_81");
}

#[test]
fn the_hosts_compilers_and_flags_never_reach_a_device_compile_nor_ours_gcc() {
    let project = Project::library();
    project.build("--out clean");
    project.script("bin/hostcc", "echo \"$@\" >>\"$HOME/log\"; exec gcc \"$@\"");
    project.write(
        "poison/stddef.h",
        "#error the host's include path was used\n",
    );
    project.ok("sed -i '1i #include <stddef.h>' one.h");
    project.built_by(
        "CC=hostcc CXX=hostcc CFLAGS=-Done=x CXXFLAGS=-Done=x CPPFLAGS=-Done=x CPATH=$PWD/poison \
         C_INCLUDE_PATH=$PWD/poison CCC_OVERRIDE_OPTIONS=+-Done=x devrt build --manifest . --launcher env",
    );
    assert_eq!(project.contents("build"), project.contents("clean"));
    assert_eq!(project.text("log"), "--version\n");
}

#[test]
fn cuda_is_only_recorded_and_is_looked_for_in_order() {
    let project = Project::library();
    let wheel = ".local/lib/python3.11/site-packages/nvidia/cu13";
    for folder in ["named", "home", "on-path", wheel] {
        project.link(&format!("{folder}/bin/ptxas"), "/bin/true");
    }
    project.ok("rm on-path/bin/ptxas && cp /bin/true on-path/bin/ptxas");
    let on_path = "PATH=$PWD/on-path/bin:$PATH";
    for (line, folder) in [
        (
            format!("{on_path} CUDA_HOME=home {BUILD} --cuda-path named"),
            "named",
        ),
        (format!("{on_path} CUDA_HOME=home {BUILD}"), "home"),
        (format!("{on_path} {BUILD}"), "on-path"),
        (BUILD.to_owned(), wheel),
    ] {
        assert!(
            project.built_by(&line).tool("cuda").0.ends_with(folder),
            "{line}"
        );
    }

    project.ok("rm -r .local && sed -i /name/d devrt.toml");
    project.build("--out without");
    project.built_by("PATH=$PARTS/cuda-13/bin:$PATH devrt build --manifest .");
    assert_eq!(
        project.contents("build/lib"),
        project.contents("without/lib")
    );
    assert!(project.text("build/devrt.cfg").contains("cuda-13\n"));
}
