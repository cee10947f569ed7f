//! CUDA sources: bitcode from clang, and an archive from the real nvcc.

use crate::support::*;

const EXAMPLE: &str = "devrt build --manifest \"$CHECKOUT/examples/cuda-library\"";
const WITH_NVCC: &str = "--cuda-path \"$PARTS/cuda-13\"";
const BITCODE_OFF: &str = "-D LIBOMPTARGET_NVPTX_ENABLE_BCLIB=OFF";

/// One source that needs relocatable device code, under the default name.
fn library() -> Project {
    let project = Project::new();
    project.write("devrt.toml", "sources = [\"team.cu\"]");
    project.write("team.h", "#define STEP 1\n");
    project.write("team.cu", "#include \"team.h\"\nextern __shared__ int count;\n__device__ int next() { return count += STEP; }\n");
    project.link("no-nvcc/bin/ptxas", "/bin/true");
    project
}

/// A clang that calls `flags` unknown, and takes `-fcuda-rdc` for `-fgpu-rdc` as old ones did.
fn write_clang_without(project: &Project, flags: &str) {
    let refuse = format!(
        "case $word in {flags}) echo \"error: unknown argument: $word\" >&2; exit 1;; esac"
    );
    project.script(
        "bin/oddclang",
        &format!("for word; do {refuse}; done\nexec clang-22 \"$@\""),
    );
}

#[test]
fn the_example_gives_bitcode_and_an_archive_that_nvidias_linker_takes() {
    let project = Project::new();
    let build = project.built_by(&format!("{EXAMPLE} {WITH_NVCC} -v"));
    assert!(
        build
            .run
            .stderr
            .contains("-gencode=arch=compute_80,code=sm_80")
    );
    project.write(
        "user.cu",
        "#include <blocksum.h>\n__global__ void sum(float *x) { *x = blocksum_block(*x); }\n",
    );
    project.ok("cp \"$CHECKOUT/examples/cuda-library/include/blocksum.h\" . && ln -s \"$PARTS/cuda-13\" cuda");
    for arch in ["sm_80", "sm_90"] {
        project.ok(&format!(
            "cuda/bin/nvcc -rdc=true -cubin -arch {arch} -I. user.cu"
        ));
        let link =
            format!("cuda/bin/nvlink -cpu-arch X86_64 -arch {arch} user.cubin -o linked.cubin");
        project
            .run(&link)
            .said("Undefined reference to 'blocksum_block'");
        project.quietly(&format!("{link} build/lib/libblocksum-nvptx.a"));
        let symbols = project.symbols(&format!("build/lib/libblocksum-nvptx-{arch}.bc"));
        assert_eq!(
            Vec::from_iter(symbols),
            ["T blocksum_block", "T blocksum_warp"]
        );
    }
}

#[test]
fn nvccs_archive_is_repeatable_follows_headers_and_uses_the_alternate_host_compiler() {
    let project = library();
    project.script("bin/hostcc", "echo \"$@\" >>\"$HOME/log\"; exec gcc \"$@\"");
    let options =
        format!("{WITH_NVCC} {BITCODE_OFF} -D LIBOMPTARGET_NVPTX_ALTERNATE_HOST_COMPILER=hostcc");
    project.build(&options);
    assert_eq!(
        Vec::from_iter(project.contents("build/lib").into_keys()),
        ["libomptarget-nvptx.a"]
    );
    let log = project.text("log");
    assert!(log.contains("team.cu") && !log.contains("-fopenmp") && !log.contains("--cuda"));

    project.build(&format!("{options} --out other/folder"));
    assert_eq!(project.contents("build"), project.contents("other/folder"));
    project.build(&options).assert_up_to_date();
    project.write("team.h", "#define STEP 2\n");
    project
        .build(&format!("{options} -n"))
        .said("team.h changed");
    let debug = project.build(&format!("{options} -nv -D LIBOMPTARGET_NVPTX_DEBUG=ON"));
    debug.said("-lineinfo");
}

#[test]
fn an_architecture_that_nvcc_cannot_take_is_named() {
    let project = library();
    let build = format!("devrt build --manifest . {WITH_NVCC}");
    project
        .refuses(&format!("{build} --arch 35,80"))
        .said("nvcc 13.0.88 cannot compile for sm_35");
    project
        .refuses(&format!("{build} --arch gfx90a"))
        .said("cannot be compiled for gfx90a");
    project
        .built_by(&format!("{build} --arch all -n"))
        .said("warning: nvcc 13.0.88 cannot compile for sm_35, ");
}

#[test]
fn without_nvcc_there_is_still_bitcode_for_old_architectures_too() {
    let project = library();
    let old = "-D LIBOMPTARGET_NVPTX_COMPUTE_CAPABILITIES=35,60 --cuda-path no-nvcc";
    project
        .build(old)
        .said("not building libomptarget-nvptx.a: nvcc not found");
    for arch in ["sm_35", "sm_60"] {
        let ir = project.ir(&format!("build/lib/libomptarget-nvptx-{arch}.bc"));
        assert!(
            ir.contains("@count = external") && ir.contains(&format!("\"target-cpu\"=\"{arch}\""))
        );
    }
}

#[test]
fn the_flag_for_extern_shared_is_found_by_trying() {
    let project = library();
    let options = "--clang oddclang --cuda-path no-nvcc -v";
    for (lacking, taken) in [("-fgpu-rdc", "-fcuda-rdc"), ("-fcuda-rdc", "-fgpu-rdc")] {
        write_clang_without(&project, lacking);
        project.build(options).said(taken);
    }
    project.script(
        "bin/oddclang",
        "exec clang-22 -fgpu-rdc -Wno-unused-command-line-argument \"$@\"",
    );
    let needs_none = project.build(options);
    assert!(!needs_none.steps("compile").is_empty() && !needs_none.run.stderr.contains("-rdc"));
}

#[test]
fn a_failed_probe_turns_bitcode_off_unless_it_was_forced_on() {
    let project = library();
    write_clang_without(&project, "-fgpu-rdc|-fcuda-rdc");
    let build = format!("devrt build --manifest . --clang oddclang {WITH_NVCC}");
    let forced = format!("{build} --if-possible -D LIBOMPTARGET_NVPTX_ENABLE_BCLIB=ON");
    project
        .refuses(&forced)
        .said("extern __shared__")
        .said("ENABLE_BCLIB is on");
    let left_out = project
        .built_by(&format!("{build} -n"))
        .said("without bitcode");
    assert_eq!(left_out.steps("compile"), ["compile team.cu with nvcc"]);
}
