//! What the builder needs to make the runtime with a user's clang.

/// The runtime as unoptimised LLVM IR for the host.
pub const HOST_IR: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime.ll"));

/// The C layer, by file name. `nvptx.c` or `amdgpu.c` defines the `gpu_*` functions that
/// [`HOST_IR`] calls, given `DEVRT_DEBUG` and `DEVRT_WHOLE_PROGRAM` as 0 or 1.
pub const PLATFORM_FILES: [(&str, &str); 4] = [
    ("platform.h", include_str!("../platform/platform.h")),
    ("nvptx.c", include_str!("../platform/nvptx.c")),
    ("amdgpu.c", include_str!("../platform/amdgpu.c")),
    ("variadic.c", include_str!("../platform/variadic.c")),
];
