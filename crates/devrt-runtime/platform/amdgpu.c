// AMD's intrinsics, for wave32 and wave64 alike: the width is a constant only once linked.
#include "platform.h"

#define XYZ(name, dim) ((dim) == 0 ? name##_x() : (dim) == 1 ? name##_y() : name##_z())

// The start of a kernel's implicit arguments, from code object version 5 on: the grid's three sizes,
// and then the block's in 16 bits each. A kernel that needs both of its usual two loads them at once.
typedef u32 first_words __attribute__((vector_size(16), aligned(4)));
#define IMPLICIT(type) ((const __attribute__((address_space(4))) type *)__builtin_amdgcn_implicitarg_ptr())

// The builtins for these would tie the library to one wave width or one generation.
u64 intrinsic_ballot(_Bool) __asm__("llvm.amdgcn.ballot.i64");
u32 intrinsic_permute(u32 byte_offset, u32 value) __asm__("llvm.amdgcn.ds.bpermute");
u64 intrinsic_dispatch_id(void) __asm__("llvm.amdgcn.dispatch.id");

PRIMITIVE static first_words first_implicit_words(void) { return *IMPLICIT(first_words); }

PRIMITIVE u32 gpu_thread_id(u32 dim) { return XYZ(__builtin_amdgcn_workitem_id, dim); }
PRIMITIVE u32 gpu_block_size(u32 dim) {
  u32 size = dim == 0 ? first_implicit_words()[3] & 0xffff : IMPLICIT(unsigned short)[6 + dim];
  __builtin_assume(size - 1 < 1024);
  return size;
}
PRIMITIVE u32 gpu_block_id(u32 dim) { return XYZ(__builtin_amdgcn_workgroup_id, dim); }
PRIMITIVE u32 gpu_grid_size(u32 dim) { return dim == 0 ? first_implicit_words()[0] : IMPLICIT(u32)[dim]; }
// Dispatch ids count per queue, so the packet's address tells queues apart.
PRIMITIVE u64 gpu_launch_id(void) {
  return ((u64)__builtin_amdgcn_dispatch_ptr() << 26 ^ intrinsic_dispatch_id()) & ~0ull >> 1;
}
PRIMITIVE u32 gpu_is_amd(void) { return 1; }
PRIMITIVE u32 gpu_warp_size(void) { return __builtin_amdgcn_wavefrontsize(); }
PRIMITIVE u32 gpu_lane(void) { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
PRIMITIVE u32 gpu_lanes_run_in_lockstep(void) { return 1; }
PRIMITIVE u32 gpu_has_counted_barrier(void) { return 0; }

// Unoptimised, this reads both halves of EXEC, and in a wave of 32 the upper one means nothing.
PRIMITIVE u64 gpu_active_lanes(void) { return intrinsic_ballot(1) & ~0ull >> (64 - gpu_warp_size()); }
PRIMITIVE u64 gpu_ballot(u64 lanes, u32 vote) { return lanes & intrinsic_ballot(vote); }
PRIMITIVE u32 gpu_all_agree(u64 lanes, u32 vote) { return gpu_ballot(lanes, vote) == lanes; }
PRIMITIVE void gpu_sync_lanes(u64 lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  // The rest leaves no instruction. This one changes nothing, and shows a checker where lanes meet.
  __builtin_amdgcn_s_setprio(0);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
PRIMITIVE u32 gpu_permute(u32 source, u32 value) { return intrinsic_permute(4 * source, value); }
u32 __devrt_permute(u32 source, u32 value);
PRIMITIVE u32 gpu_shuffle(u64 lanes, u32 value, u32 source) { return __devrt_permute(source, value); }
PRIMITIVE u32 gpu_shuffle_down(u64 lanes, u32 value, u32 delta, u32 width) {
  u32 lane = gpu_lane();
  return gpu_shuffle(lanes, value, (lane & (width - 1)) + delta < width ? lane + delta : lane);
}
PRIMITIVE u64 gpu_join(u32 low, u32 high) { return (u64)high << 32 | low; }

PRIMITIVE void gpu_block_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
void __kmpc_devrt_aligned_barrier(void);
PRIMITIVE void gpu_aligned_barrier(void) { __kmpc_devrt_aligned_barrier(); }
PRIMITIVE void gpu_counted_barrier(u32 threads) { __builtin_trap(); }

PRIMITIVE void gpu_fence_block(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
PRIMITIVE void gpu_fence_device(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
PRIMITIVE void gpu_fence_system(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
// For gfx11, LLVM 22 may crash on a trap that is not at the end of its function.
__attribute__((noinline, noreturn, cold)) static void stop_kernel(void) { __builtin_trap(); }
PRIMITIVE void gpu_trap(void) { stop_kernel(); }
PRIMITIVE void gpu_exit_thread(void) { __builtin_trap(); }
PRIMITIVE void gpu_pause(void) { __builtin_amdgcn_s_sleep(1); }

PRIMITIVE u32 gpu_black_box(u32 value) {
  __asm__("" : "+v"(value));
  return value;
}
PRIMITIVE void gpu_escape(const void *pointer) { __asm__ volatile("" ::"v"(pointer)); }

typedef const __attribute__((address_space(0))) void *flat;
PRIMITIVE u32 gpu_is_private(const void *pointer) { return __builtin_amdgcn_is_private((flat)pointer); }
PRIMITIVE u32 gpu_is_shared(const void *pointer) { return __builtin_amdgcn_is_shared((flat)pointer); }
PRIMITIVE u64 gpu_clock(void) { return __builtin_readsteadycounter(); }
PRIMITIVE u64 gpu_fixed_clock_rate(void) { return 0; }

void __devrt_report(const char *format, void *arguments);
PRIMITIVE int gpu_print(const char *format, void *arguments) {
  __devrt_report(format, arguments);
  return 0;
}

// A mark asks the emulator for something, with values in v[0:1] and v[2:3]. The answer replaces the
// second. A card only compares a number with itself. `devrt-amdgcn/src/lower/marks.rs` reads them.
#define MARK(number, first, second)                   \
  __asm__ volatile("s_cmp_eq_u32 " #number ", " #number \
                   : "+{v[2:3]}"(second)              \
                   : "{v[0:1]}"(first)                \
                   : "scc", "memory")

PRIMITIVE void gpu_leave_message(const char *format, void *arguments) { MARK(0xdeb70001, format, arguments); }
PRIMITIVE void *gpu_checked_block(u64 size) {
  void *block = 0;
  MARK(0xdeb70002, size, block);
  return block;
}
PRIMITIVE u64 gpu_free_checked_block(void *block) {
  u64 size = 0;
  MARK(0xdeb70003, block, size);
  return size;
}

// The linker defines these.
typedef void (*const routine)(void);
#define BOUND extern __attribute__((address_space(1), visibility("hidden"))) routine
BOUND __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];
#define LENGTH(list) (((u64)list##_end - (u64)list##_start) / sizeof(routine))

PRIMITIVE void gpu_run_constructors(void) {
  for (u64 index = 0; index < LENGTH(__init_array); index++)
    __init_array_start[index]();
}
PRIMITIVE void gpu_run_destructors(void) {
  for (u64 index = LENGTH(__fini_array); index > 0; index--)
    __fini_array_start[index - 1]();
}
