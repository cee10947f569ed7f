// What Rust cannot say, in the same words for both vendors. `src/gpu.rs` declares these functions
// and `src/platform.rs` says what each must do. Only scalars of 32 bits or more, and pointers,
// may cross: the Rust side is compiled with the host's calling convention.

typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;

#define PRIMITIVE __attribute__((always_inline))

PRIMITIVE u32 gpu_clang_major(void) { return __clang_major__; }
PRIMITIVE u32 gpu_is_debug(void) { return DEVRT_DEBUG; }
PRIMITIVE u32 gpu_sees_whole_program(void) { return DEVRT_WHOLE_PROGRAM; }

PRIMITIVE void *gpu_mask_address(void *pointer, u64 zero) { return __builtin_align_down(pointer, zero + 1); }

#define RELAXED __ATOMIC_RELAXED
#define DEVICE __MEMORY_SCOPE_DEVICE
#define ATOMICS(T)                                                                    \
  PRIMITIVE T gpu_fetch_add_##T(T *word, T value) {                                   \
    return __scoped_atomic_fetch_add(word, value, RELAXED, DEVICE);                   \
  }                                                                                   \
  PRIMITIVE T gpu_compare_exchange_##T(T *word, T old, T new) {                       \
    __scoped_atomic_compare_exchange_n(word, &old, new, 0, RELAXED, RELAXED, DEVICE); \
    return old;                                                                       \
  }                                                                                   \
  PRIMITIVE T gpu_load_##T(T *word) { return __scoped_atomic_load_n(word, RELAXED, DEVICE); } \
  PRIMITIVE void gpu_store_##T(T *word, T value) {                                    \
    __scoped_atomic_store_n(word, value, RELAXED, DEVICE);                            \
  }
ATOMICS(u32)
ATOMICS(u64)

void *malloc(__SIZE_TYPE__ size);
void free(void *block);

PRIMITIVE void *gpu_malloc(u64 size) { return malloc(size); }
PRIMITIVE void gpu_free(void *block) { free(block); }
PRIMITIVE void gpu_assume(u32 condition) { __builtin_assume(condition); }
PRIMITIVE void gpu_unknown_effect(void) { __asm__ volatile("" ::: "memory"); }

extern __attribute__((address_space(3), aligned(16))) char devrt_dynamic_shared[];
PRIMITIVE void *gpu_dynamic_shared(void) { return (void *)devrt_dynamic_shared; }
