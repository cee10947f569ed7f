// What nvcc declares by itself, as far as a device library needs it, for clang without CUDA's headers.
#define __CUDACC__ 1
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

#include <__clang_cuda_builtin_vars.h>

#define DEVRT_INTRINSIC static __device__ __forceinline__

DEVRT_INTRINSIC void __threadfence_block() { __nvvm_membar_cta(); }
DEVRT_INTRINSIC void __threadfence() { __nvvm_membar_gl(); }
DEVRT_INTRINSIC void __threadfence_system() { __nvvm_membar_sys(); }
DEVRT_INTRINSIC void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
DEVRT_INTRINSIC void __trap() { __builtin_trap(); }
DEVRT_INTRINSIC int __popc(unsigned bits) { return __builtin_popcount(bits); }
DEVRT_INTRINSIC int __ffs(int bits) { return __builtin_ffs(bits); }
DEVRT_INTRINSIC unsigned __ballot_sync(unsigned mask, int vote) { return __nvvm_vote_ballot_sync(mask, vote); }
DEVRT_INTRINSIC int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
DEVRT_INTRINSIC int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }

DEVRT_INTRINSIC unsigned __activemask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

// The last operand of `shfl` holds the segment mask above the lane that bounds the source.
#define DEVRT_SHUFFLE(name, mode, bound)                                                        \
  template <class T> DEVRT_INTRINSIC T name(unsigned mask, T value, int lane, int width = 32) { \
    int words[(sizeof(T) + 3) / 4] = {};                                                        \
    __builtin_memcpy(words, &value, sizeof(T));                                                 \
    for (int &word : words)                                                                     \
      word = __nvvm_shfl_sync_##mode##_i32(mask, word, lane, (32 - width) << 8 | bound);        \
    __builtin_memcpy(&value, words, sizeof(T));                                                 \
    return value;                                                                               \
  }
DEVRT_SHUFFLE(__shfl_sync, idx, 31)
DEVRT_SHUFFLE(__shfl_up_sync, up, 0)
DEVRT_SHUFFLE(__shfl_down_sync, down, 31)
DEVRT_SHUFFLE(__shfl_xor_sync, bfly, 31)

// Only the address decides the type, so that `atomicAdd(&unsigned_count, 1)` compiles.
#define DEVRT_ATOMIC(name, builtin)                                                      \
  template <class T, class Value> DEVRT_INTRINSIC T name(T *address, Value value) {      \
    return builtin(address, static_cast<T>(value), __ATOMIC_RELAXED);                    \
  }
DEVRT_ATOMIC(atomicAdd, __atomic_fetch_add)
DEVRT_ATOMIC(atomicSub, __atomic_fetch_sub)
DEVRT_ATOMIC(atomicAnd, __atomic_fetch_and)
DEVRT_ATOMIC(atomicOr, __atomic_fetch_or)
DEVRT_ATOMIC(atomicXor, __atomic_fetch_xor)
DEVRT_ATOMIC(atomicMin, __atomic_fetch_min)
DEVRT_ATOMIC(atomicMax, __atomic_fetch_max)
DEVRT_ATOMIC(atomicExch, __atomic_exchange_n)

template <class T, class Expected, class Value> DEVRT_INTRINSIC T atomicCAS(T *address, Expected expected, Value value) {
  T found = expected;
  __atomic_compare_exchange_n(address, &found, static_cast<T>(value), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return found;
}

#undef DEVRT_ATOMIC
#undef DEVRT_SHUFFLE
#undef DEVRT_INTRINSIC
