// NVIDIA's intrinsics. Nothing here may need more than sm_35 and PTX 6.3: one library serves all.
#include "platform.h"

#define XYZ(name, dim) ((dim) == 0 ? name##_x() : (dim) == 1 ? name##_y() : name##_z())

PRIMITIVE u32 gpu_thread_id(u32 dim) { return XYZ(__nvvm_read_ptx_sreg_tid, dim); }
PRIMITIVE u32 gpu_block_size(u32 dim) { return XYZ(__nvvm_read_ptx_sreg_ntid, dim); }
PRIMITIVE u32 gpu_block_id(u32 dim) { return XYZ(__nvvm_read_ptx_sreg_ctaid, dim); }
PRIMITIVE u32 gpu_grid_size(u32 dim) { return XYZ(__nvvm_read_ptx_sreg_nctaid, dim); }
PRIMITIVE u64 gpu_launch_id(void) { return (u32)__nvvm_read_ptx_sreg_gridid(); }
PRIMITIVE u32 gpu_is_amd(void) { return 0; }
PRIMITIVE u32 gpu_warp_size(void) { return 32; }
PRIMITIVE u32 gpu_lane(void) { return __nvvm_read_ptx_sreg_laneid(); }
// LLVM answers this when it compiles the program; the builder keeps it from doing so earlier.
u32 intrinsic_reflect(const char *name) __asm__("llvm.nvvm.reflect");
PRIMITIVE u32 gpu_lanes_run_in_lockstep(void) { return intrinsic_reflect("__CUDA_ARCH") < 700; }
PRIMITIVE u32 gpu_has_counted_barrier(void) { return 1; }

PRIMITIVE u64 gpu_active_lanes(void) { return __nvvm_activemask(); }
PRIMITIVE u64 gpu_ballot(u64 lanes, u32 vote) { return __nvvm_vote_ballot_sync(lanes, vote); }
PRIMITIVE u32 gpu_all_agree(u64 lanes, u32 vote) { return __nvvm_vote_all_sync(lanes, vote); }
// LLVM does not know that this instruction orders memory, hence the fence.
PRIMITIVE void gpu_sync_lanes(u64 lanes) {
  __nvvm_bar_warp_sync(lanes);
  __nvvm_membar_cta();
}
PRIMITIVE u32 gpu_shuffle(u64 lanes, u32 value, u32 source) {
  return __nvvm_shfl_sync_idx_i32(lanes, value, source, 31);
}
PRIMITIVE u32 gpu_shuffle_down(u64 lanes, u32 value, u32 delta, u32 width) {
  return __nvvm_shfl_sync_down_i32(lanes, value, delta, (32 - width) << 8 | 31);
}
PRIMITIVE u64 gpu_join(u32 low, u32 high) { return __builtin_bit_cast(u64, __nvvm_lohi_i2d(low, high)); }

// Distinct ids, since some threads may wait in one kind while others pass the next.
PRIMITIVE void gpu_aligned_barrier(void) { __syncthreads(); }
PRIMITIVE void gpu_block_barrier(void) { __nvvm_barrier_sync(0); }
PRIMITIVE void gpu_counted_barrier(u32 threads) { __nvvm_barrier_sync_cnt(1, threads); }

PRIMITIVE void gpu_fence_block(void) { __nvvm_membar_cta(); }
PRIMITIVE void gpu_fence_device(void) { __nvvm_membar_gl(); }
PRIMITIVE void gpu_fence_system(void) { __nvvm_membar_sys(); }
PRIMITIVE void gpu_trap(void) { __builtin_trap(); }
PRIMITIVE void gpu_pause(void) {}
PRIMITIVE void gpu_exit_thread(void) { __nvvm_exit(); }

PRIMITIVE u32 gpu_black_box(u32 value) {
  __asm__("" : "+r"(value));
  return value;
}
PRIMITIVE void gpu_escape(const void *pointer) { __asm__ volatile("" ::"l"(pointer)); }
PRIMITIVE u32 gpu_is_private(const void *pointer) { return __nvvm_isspacep_local(pointer); }
PRIMITIVE u32 gpu_is_shared(const void *pointer) { return __nvvm_isspacep_shared(pointer); }
PRIMITIVE u64 gpu_clock(void) { return __nvvm_read_ptx_sreg_globaltimer(); }
PRIMITIVE u64 gpu_fixed_clock_rate(void) { return 1000000000; }

int vprintf(const char *format, void *arguments);
PRIMITIVE int gpu_print(const char *format, void *arguments) { return vprintf(format, arguments); }
