//! LLVM's CMake variables, given with `-D`. Those for tools and for nvcc are tested with these.

use crate::support::*;

#[test]
fn each_variable_for_architectures_sets_the_list() {
    let project = Project::library();
    for (defines, expected) in [
        (
            "-D LIBOMPTARGET_NVPTX_COMPUTE_CAPABILITIES=35,60",
            &["sm_35", "sm_60"][..],
        ),
        (
            "'-DLIBOMPTARGET_DEVICE_ARCHITECTURES:STRING=gfx90a;sm_70'",
            &["sm_70", "gfx90a"],
        ),
        (
            "-DLIBOMPTARGET_AMDGCN_GFXLIST=gfx906 -DLIBOMPTARGET_NVPTX_COMPUTE_CAPABILITIES=75",
            &["sm_75", "gfx906"],
        ),
    ] {
        let build = project.build(&format!("-n {defines}"));
        assert_eq!(build.architectures(), expected);
        assert!(
            !build.run.stderr.contains("warning"),
            "{}",
            build.run.stderr
        );
    }
    let singular = project
        .build("-n -D LIBOMPTARGET_NVPTX_COMPUTE_CAPABILITY=60")
        .said("is deprecated");
    assert_eq!(singular.architectures(), ["sm_60"]);
    let both = project
        .build("-n --arch sm_90 -D LIBOMPTARGET_DEVICE_ARCHITECTURES=sm_70")
        .said("--arch overrides");
    assert_eq!(both.architectures(), ["sm_90"]);
}

#[test]
fn max_sm_and_plain_macros_reach_the_sources() {
    let project = Project::library();
    project.write("one.h", "#define ONE MAX_SM\n");
    project.write("two.h", "");
    project.build("-D LIBOMPTARGET_NVPTX_MAX_SM=108 -D 'TWO=sizeof \"a b, $c\"'");
    let ir = project.ir(TINY);
    assert!(
        ir.contains("ret i32 108") && ir.contains("ret i32 8\n"),
        "{ir}"
    );
}

#[test]
fn both_debug_variables_mean_debug() {
    let project = Project::library();
    project.write(
        "one.h",
        "#if OMPTARGET_NVPTX_DEBUG && !NDEBUG\n#define ONE 111\n#else\n#define ONE 222\n#endif\n",
    );
    project.build("");
    assert!(project.ir(TINY).contains("ret i32 222"));
    project.build("--debug");
    assert!(project.ir(TINY).contains("ret i32 111"));
    for variable in [
        "LIBOMPTARGET_NVPTX_DEBUG=ON",
        "LIBOMPTARGET_DEVICE_DEBUG:BOOL=true",
    ] {
        project.build(&format!("-D {variable}")).assert_up_to_date();
    }
}

#[test]
fn the_build_or_its_nvidia_bitcode_can_be_switched_off() {
    let project = Project::library();
    let no_bitcode = "-D LIBOMPTARGET_NVPTX_ENABLE_BCLIB=OFF";
    for define in ["-D LIBOMPTARGET_BUILD_DEVICERTL_BCLIB=OFF", no_bitcode] {
        assert_eq!(
            project.build(define).said("not building").status(),
            "skipped"
        );
    }
    assert_eq!(
        project
            .build(&format!("-n {no_bitcode} --arch sm_80,gfx90a"))
            .architectures(),
        ["gfx90a"]
    );
}

#[test]
fn slips_in_names_and_values_are_pointed_out() {
    let project = Project::library();
    project
        .build("-n -D LIBOMPTARGET_DEVICE_ARCHITECTURE=sm_70")
        .said("did you mean LIBOMPTARGET_DEVICE_ARCHITECTURES?");
    for (define, message) in [
        ("LIBOMPTARGET_DEVICE_DEBUG=maybe", "write ON or OFF"),
        ("LIBOMPTARGET_NVPTX_MAX_SM=many", "cannot be `many`"),
        ("LIBOMPTARGET_NVPTX_COMPUTE_CAPABILITIES=30,35", "3.5"),
        ("'two words=1'", "cannot be the name"),
    ] {
        project
            .refuses(&format!("devrt build --manifest . -D {define}"))
            .said(message);
    }
}
