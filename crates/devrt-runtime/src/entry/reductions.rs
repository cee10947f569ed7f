//! Reductions within a team. Those across teams differ between versions of LLVM.

use super::At;
use crate::gpu::Gpu;
use crate::reduction::{self, GatherWarps, List, Shuffle};

export! {
    "inline" fn __kmpc_nvptx_parallel_reduce_nowait_v2(_: At, _size: u64, list: List, shuffle: Shuffle, gather: GatherWarps) -> u32 {
        reduction::fold_team::<Gpu>(list, shuffle, gather).into()
    }

    "inline" fn __kmpc_shuffle_int32(value: u32, offset: i16, _width: i16) -> u32 {
        reduction::fetch::<Gpu>(value, offset)
    }

    "inline" fn __kmpc_shuffle_int64(value: u64, offset: i16, _width: i16) -> u64 {
        super::by_halves(value, |half| reduction::fetch::<Gpu>(half, offset))
    }
}
