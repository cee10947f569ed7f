//! Reductions within a team. Those across teams differ between versions of LLVM.

use super::At;
use crate::gpu::{Gpu, gpu_permute};
use crate::reduction::{self, GatherWarps, List, Reduction, Shuffle};

export! {
    "inline" fn __kmpc_nvptx_parallel_reduce_nowait_v2(_: At, size: u64, list: List, shuffle: Shuffle, gather: GatherWarps) -> u32 {
        Reduction { list, size, shuffle, gather }.run::<Gpu>().into()
    }

    "inline" fn __kmpc_shuffle_int32(value: u32, offset: i16, _width: i16) -> u32 {
        reduction::fetch::<Gpu, _>(value, offset)
    }

    "inline" fn __kmpc_shuffle_int64(value: u64, offset: i16, _width: i16) -> u64 {
        reduction::fetch::<Gpu, _>(value, offset)
    }
}

/// Every shuffle on AMD goes through this, which `gfx7.c` overrides.
#[unsafe(export_name = "__devrt_permute$amdgpu")]
#[unsafe(link_section = "weak")]
extern "C" fn permute(source: u32, value: u32) -> u32 {
    gpu_permute(source, value)
}
