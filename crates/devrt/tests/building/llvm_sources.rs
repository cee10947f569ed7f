//! LLVM's own runtime, from its real sources, against the libraries that Debian built from them.
//!
//! `make test-llvm-runtime` runs the ignored tests, which cover every architecture.

use std::fs;
use std::sync::LazyLock;

use crate::support::*;

fn build_line(major: u32) -> String {
    format!(
        "devrt build --llvm-source \"$PARTS/llvm-source-{major}\" --cuda-path \"$PARTS/cuda-12\""
    )
}

/// Built elsewhere, and then moved to `llvm19`. The bitcode for sm_90 is shared with sm_80.
static SAMPLE: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::shared("llvm-19");
    let tree = part("llvm-source-19");
    let tree = tree.to_str().unwrap();
    let before = project.times(tree);
    let build = project.built_by(&format!("{} --arch sm_80,sm_90,gfx90a", build_line(19)));
    assert_eq!(project.times(tree), before, "the source tree was changed");
    assert_eq!(
        build.steps("optimise"),
        ["optimise gfx90a", "optimise sm_80"]
    );
    assert_eq!(build.report["inlined"], true);
    project.ok("mv build llvm19");
    project
});

/// Has the sample as `llvm19`, and in `host` LLVM's host libraries without its device runtime.
fn with_sample() -> Project {
    let project = Project::new();
    project.link("llvm19", SAMPLE.path("llvm19"));
    project.ok("mkdir host && ln -s \"$PARTS\"/openmp-19/usr/lib/llvm-19/lib/libomp*.so* host");
    project
}

/// Compares each library that both `folder` and Debian have, and returns how many that is.
fn compare_with_debian(project: &Project, folder: &str, major: u32) -> usize {
    let debian = part(&format!("openmp-{major}")).join(format!("usr/lib/llvm-{major}/lib"));
    let names = fs::read_dir(&debian)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let names = names.filter_map(|name| name.into_string().ok());
    let shared =
        names.filter(|name| name.ends_with(".bc") && project.has(&format!("{folder}/lib/{name}")));
    let compare = |name: &String| {
        let ours = project.symbols(&format!("{folder}/lib/{name}"));
        assert!(ours.contains("T __kmpc_target_init"), "{ours:?}");
        assert_eq!(
            ours,
            project.symbols(&format!("'{}/{name}'", debian.display())),
            "{name}"
        );
    };
    shared.inspect(compare).count()
}

/// Builds each of `architectures` with no other beside it, so that nothing can be shared.
fn compare_with_unshared(
    project: &Project,
    folder: &str,
    major: u32,
    architectures: &[&str],
    options: &str,
) {
    let shared = project.contents(&format!("{folder}/lib"));
    for arch in architectures {
        let alone = project.built_by(&format!(
            "{} --arch {arch} --out alone {options}",
            build_line(major)
        ));
        assert_eq!(alone.steps("optimise"), [format!("optimise {arch}")]);
        let libraries = project.contents("alone/lib");
        let (name, bytes) = libraries
            .iter()
            .find(|(name, _)| name.ends_with(".bc"))
            .unwrap();
        assert_eq!(shared[name], *bytes, "{name}");
    }
}

#[test]
fn llvm_19_exports_what_debians_build_does() {
    assert_eq!(compare_with_debian(&with_sample(), "llvm19/", 19), 3);
}

#[test]
fn llvm_15_exports_what_debians_build_does_and_its_clang_takes_the_flags() {
    let project = Project::new();
    let build = project.built_by(&format!("{} --arch sm_80,gfx90a", build_line(15)));
    assert_eq!(build.report["inlined"], true);
    assert_eq!(compare_with_debian(&project, "build", 15), 2);
    project.quietly("eval clang-15 $(devrt flags --arch sm_80) -O2 -c '\"$FIXTURES/reduction.c\"'");
}

#[test]
fn shared_bitcode_equals_what_clangs_driver_gives_for_that_architecture_alone() {
    compare_with_unshared(&with_sample(), "llvm19", 19, &["sm_90"], "--launcher env");
}

#[test]
fn a_teams_reduction_links_through_the_moved_configuration_file_and_runs() {
    let project = with_sample();
    let link = |flags: &str| {
        project.quietly(&format!(
            "clang-19 -O2 -gline-tables-only -fopenmp --config=llvm19/devrt.cfg -Lhost {flags} \"$FIXTURES/reduction.c\""
        ));
    };
    for flags in ["--offload-arch=sm_80", "--offload-arch=sm_90 -foffload-lto"] {
        link(flags);
        project
            .emulate("LD_LIBRARY_PATH=$PWD/host", "./a.out")
            .printed("sum 499500");
    }
    link("--offload-arch=sm_80,gfx90a -foffload-lto");
    link("--offload-arch=gfx90a");
}

#[test]
fn once_installed_where_clang_19_looks_it_needs_no_flags() {
    let project = with_sample();
    project.private_clang("llvm", 19);
    project.ok("cp -a host/* llvm/lib && cp /usr/lib/llvm-19/bin/clang-{linker-wrapper,nvlink-wrapper,offload-packager} llvm/bin");
    project.ok("devrt install --out llvm19 --clang llvm/bin/clang");
    project.ok("PATH=$PARTS/cuda-12/bin:$PATH llvm/bin/clang -fopenmp --offload-arch=sm_80 \"$FIXTURES/reduction.c\"");
}

#[test]
fn the_archive_embeds_every_architecture() {
    let project = with_sample();
    let listing = project
        .ok("llvm-objdump-19 --offloading llvm19/lib/libomptarget.devicertl.a")
        .stdout;
    let lines = listing.lines().filter_map(|line| line.strip_prefix("arch"));
    assert_eq!(
        lines.map(str::trim).collect::<Vec<_>>(),
        ["sm_80", "sm_90", "gfx90a"]
    );
}

#[test]
fn adding_an_architecture_of_a_known_kind_compiles_nothing() {
    let project = with_sample();
    project.ok("cp -a llvm19/ build");
    let build = |list| project.built_by(&format!("{} --arch {list}", build_line(19)));
    build("sm_80,sm_90,gfx90a").assert_up_to_date();
    let more = build("sm_75,sm_80,sm_90,gfx90a");
    assert_eq!(more.steps("parse"), ["parse the sources for sm_75"]);
    assert!(more.steps("compile").is_empty() && more.steps("optimise").is_empty());
    assert_eq!(compare_with_debian(&project, "build", 19), 4);
}

#[test]
fn only_the_debug_variant_has_line_tables_and_turns_assertions_on() {
    let project = Project::new();
    let library = "build/lib/libomptarget-nvptx-sm_80.bc";
    project.built_by(&format!(
        "{} -D LIBOMPTARGET_DEVICE_DEBUG=ON",
        build_line(15)
    ));
    let is_debug = |ir: String| ir.contains("!DILocation");
    assert!(is_debug(project.ir(library)));
    assert!(
        project
            .text("build/devrt.cfg")
            .contains("-fopenmp-target-debug")
    );
    assert!(!is_debug(
        SAMPLE.ir("llvm19/lib/libomptarget-nvptx-sm_80.bc")
    ));
    assert!(!SAMPLE.text("llvm19/devrt.cfg").contains("debug"));
}

#[test]
fn a_tree_that_is_unknown_or_of_another_release_is_refused_with_both_versions() {
    let project = Project::new();
    project
        .refuses(&format!("{} --clang clang-22", build_line(19)))
        .said("of LLVM 19")
        .said("(LLVM 22.")
        .said("clang-19");
    project.write("tree/llvm/CMakeLists.txt", "set(LLVM_VERSION_MAJOR 17)\n");
    project
        .refuses("devrt build --llvm-source tree --clang clang-19")
        .said("LLVM 17")
        .said("(LLVM 19.");
    project
        .refuses("devrt build --llvm-source tree")
        .said("LLVM 17");
    project
        .refuses("devrt build --llvm-source bin")
        .said("not an LLVM source tree");
    project
        .refuses("devrt build --llvm-source nowhere")
        .said("nowhere");
}

fn check_every_architecture(major: u32, debians: usize) {
    let project = Project::new();
    let all = project.built_by(&format!("{} --arch all", build_line(major)));
    assert_eq!(compare_with_debian(&project, "build", major), debians);
    compare_with_unshared(&project, "build", major, &all.architectures(), "");
}

#[test]
#[ignore = "takes minutes"]
fn every_architecture_of_llvm_19_matches_debian_and_an_unshared_build() {
    check_every_architecture(19, 44);
}

#[test]
#[ignore = "takes minutes"]
fn every_architecture_of_llvm_15_matches_debian_and_an_unshared_build() {
    check_every_architecture(15, 32);
}
