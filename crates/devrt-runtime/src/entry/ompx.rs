//! LLVM's extensions for kernels written as in CUDA. None of them uses the runtime's state.

use crate::environment::device;
use crate::gpu::{self, Gpu};
use crate::platform::{Lanes, Platform, Word};

export! {
    fn ompx_thread_id(dimension: u32) -> u32 { gpu::gpu_thread_id(dimension.min(2)) }
    fn ompx_block_id(dimension: u32) -> u32 { gpu::gpu_block_id(dimension.min(2)) }
    fn ompx_block_dim(dimension: u32) -> u32 { gpu::gpu_block_size(dimension.min(2)) }
    fn ompx_grid_dim(dimension: u32) -> u32 { gpu::gpu_grid_size(dimension.min(2)) }

    /// A barrier orders all memory, whichever order is asked for.
    fn ompx_sync_block(_order: u32) { Gpu::aligned_barrier() }
    fn ompx_sync_block_acq_rel() { Gpu::aligned_barrier() }
    fn ompx_sync_block_divergent(_order: u32) { Gpu::block_barrier() }

    fn ompx_ballot_sync(lanes: Lanes, vote: u32) -> Lanes { gpu::gpu_ballot(lanes, vote) }

    fn ompx_shfl_down_sync_i(lanes: Lanes, value: u32, delta: u32, width: u32) -> u32 {
        gpu::gpu_shuffle_down(lanes, value, delta, width)
    }

    fn ompx_shfl_down_sync_f(lanes: Lanes, value: f32, delta: u32, width: u32) -> f32 {
        f32::from_bits(gpu::gpu_shuffle_down(lanes, value.to_bits(), delta, width))
    }

    fn ompx_shfl_down_sync_l(lanes: Lanes, value: u64, delta: u32, width: u32) -> u64 {
        value.by_halves::<Gpu>(|half| gpu::gpu_shuffle_down(lanes, half, delta, width))
    }

    fn ompx_shfl_down_sync_d(lanes: Lanes, value: f64, delta: u32, width: u32) -> f64 {
        f64::from_bits(value.to_bits().by_halves::<Gpu>(|half| gpu::gpu_shuffle_down(lanes, half, delta, width)))
    }

    /// The device's twin of a `declare target indirect` function; any other address as it is.
    fn __llvm_omp_indirect_call_lookup(host: *const u8) -> *const u8 {
        let device = device();
        // SAFETY: the host wrote the table and its length.
        let table = unsafe { super::slice(device.indirect_functions, device.indirect_function_count as i32) };
        let found = table.get(table.partition_point(|pair| pair[0] < host.addr()));
        found.filter(|pair| pair[0] == host.addr()).map_or(host, |pair| pair[1] as *const u8)
    }
}
