//! Architectures share bitcode only where the sources make no difference between them. The trees
//! here have LLVM 19's layout and two small sources.

use crate::support::*;

const BUILD: &str = "devrt build --llvm-source .";

fn tree(first_source: &str) -> Project {
    let project = Project::new();
    let write = |path: &str, text: &str| project.write(&format!("offload/DeviceRTL/{path}"), text);
    let on_device = |code: &str| {
        format!(
            "#pragma omp begin declare target device_type(nohost)\n{code}\n#pragma omp end declare target\n"
        )
    };
    project.write(
        "cmake/Modules/LLVMVersion.cmake",
        "set(LLVM_VERSION_MAJOR 19)\n",
    );
    write(
        "CMakeLists.txt",
        "set(src_files\n  ${source_directory}/First.cpp\n  ${source_directory}/Second.cpp\n)\n",
    );
    write("src/exports", "omp_*\n");
    write("include/Second.h", "#define SECOND 2\n");
    write("src/First.cpp", &on_device(first_source));
    write(
        "src/Second.cpp",
        &on_device("#include \"Second.h\"\nextern \"C\" int omp_second() { return SECOND; }"),
    );
    project
}

#[test]
fn a_source_that_asks_for_the_architecture_splits_the_group() {
    let project = tree(
        "extern \"C\" int omp_first() {\n#if __CUDA_ARCH__ == 860\nreturn 86;\n#endif\nreturn 11; }",
    );
    let build = project.built_by(&format!("{BUILD} --arch 80,86,90"));
    assert_eq!(
        build.steps("optimise"),
        ["optimise sm_80", "optimise sm_86"]
    );
    for (arch, value) in [("sm_80", 11), ("sm_86", 86), ("sm_90", 11)] {
        let ir = project.ir(&format!("build/lib/libomptarget-nvptx-{arch}.bc"));
        assert!(
            ir.contains(&format!("ret i32 {value}"))
                && ir.contains(&format!("\"target-cpu\"=\"{arch}\""))
        );
    }
}

#[test]
fn a_source_that_asks_the_optimiser_for_the_architecture_is_not_shared() {
    let project = tree(
        "#ifndef __NVPTX__\n#define __nvvm_reflect(question) 0\n#endif\nextern \"C\" int omp_first() { return __nvvm_reflect(\"__CUDA_ARCH\"); }",
    );
    let build = project.built_by(&format!("{BUILD} --arch 80,90"));
    assert_eq!(
        build.steps("optimise"),
        ["optimise sm_80", "optimise sm_90"]
    );
}

#[test]
fn a_changed_header_recompiles_only_its_users_and_can_end_the_sharing() {
    let project = tree("extern \"C\" int omp_first() { return 1; }");
    let build = |options| project.built_by(&format!("{BUILD} --arch 80,90 {options}"));
    let header = "offload/DeviceRTL/include/Second.h";
    build("");
    project.write(header, "#define SECOND 3\n");
    assert_eq!(build("").steps("compile"), ["compile Second.cpp for sm_80"]);

    project.write(
        header,
        "#ifdef __CUDA_ARCH__\n#define SECOND __CUDA_ARCH__\n#else\n#define SECOND 0\n#endif\n",
    );
    build("");
    assert!(
        project
            .ir("build/lib/libomptarget-nvptx-sm_90.bc")
            .contains("ret i32 900")
    );
    build("").assert_up_to_date();
    build("--out clean");
    assert_eq!(project.contents("build"), project.contents("clean"));
}

#[test]
fn adding_an_architecture_to_a_lone_one_runs_no_step_of_that() {
    let project = tree("extern \"C\" int omp_first() { return 1; }");
    project.built_by(&format!("{BUILD} --arch 80"));
    let more = project.built_by(&format!("{BUILD} --arch 80,90"));
    assert!(!more.run.stderr.contains("sm_80: "), "{}", more.run.stderr);
    project
        .built_by(&format!("{BUILD} --arch 80,90"))
        .assert_up_to_date();
}

#[test]
fn a_runtime_that_does_not_inline_gets_a_warning() {
    let project = tree(
        "int outside();\nextern \"C\" [[clang::optnone]] void __kmpc_for_static_init_4(void *, int, int, volatile int *last, int *, int *, int *, int, int) { *last = outside(); }\n\
         extern \"C\" void __kmpc_distribute_static_init_4(void *, int, int, int *, int *, int *, int *, int, int) {}",
    );
    project.write("offload/DeviceRTL/src/exports", "__kmpc_*\n");
    let build = project.built_by(BUILD).said("was not inlined");
    assert_eq!(build.report["inlined"], false);
}
