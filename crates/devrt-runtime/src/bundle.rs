//! What the builder needs to make the runtime with a user's clang.

/// The runtime as unoptimised LLVM IR for the host.
pub const HOST_IR: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime.ll"));

/// The C layer, by file name. `nvptx.c` or `amdgpu.c` defines the `gpu_*` functions that
/// [`HOST_IR`] calls, given `DEVRT_DEBUG` and `DEVRT_WHOLE_PROGRAM` as 0 or 1.
pub const PLATFORM_FILES: [(&str, &str); 7] = [
    ("platform.h", include_str!("../platform/platform.h")),
    ("nvptx.c", include_str!("../platform/nvptx.c")),
    ("amdgpu.c", include_str!("../platform/amdgpu.c")),
    ("gfx7.c", include_str!("../platform/gfx7.c")),
    ("variadic.c", include_str!("../platform/variadic.c")),
    ("host_call.c", include_str!("../platform/host_call.c")),
    (
        "aligned_barrier.c",
        include_str!("../platform/aligned_barrier.c"),
    ),
];

/// The structures that the runtime reads, as a version of clang must emit them.
pub fn layouts(clang_major: u32) -> [(&'static str, &'static str); 8] {
    let configuration = match clang_major {
        ..23 => "{ i8, i8, i8, i32, i32, i32, i32, i32, i32 }",
        23.. => "{ i8, i8, i8, i32, i32, i32, i32, i32 }",
    };
    [
        ("ident_t", "{ i32, i32, i32, i32, ptr }"),
        ("ConfigurationEnvironmentTy", configuration),
        (
            "KernelEnvironmentTy",
            "{ %struct.ConfigurationEnvironmentTy, ptr, ptr }",
        ),
        (
            "kmp_task_t",
            "{ ptr, ptr, i32, %union.kmp_cmplrdata_t, %union.kmp_cmplrdata_t }",
        ),
        (
            "kmp_task_t",
            "{ ptr, ptr, i32, %union.kmp_cmplrdata_t, %union.kmp_cmplrdata_t, i64, i64, i64, i32, ptr }",
        ),
        (
            "kmp_taskred_input_t",
            "{ ptr, ptr, i64, ptr, ptr, ptr, i32 }",
        ),
        ("kmp_depend_info", "{ i64, i64, i8 }"),
        ("kmp_dim", "{ i64, i64, i64 }"),
    ]
}
