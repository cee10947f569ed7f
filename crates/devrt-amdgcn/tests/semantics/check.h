// A check is one expression of `a`, `b` and `c`. For a card it becomes a kernel, and for the host a
// function that gives the expected result, beside the facts that compiled.rs needs.

#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define FLOAT_WIDTH(T) _Generic((T){0}, f16: 16, f32: 32, f64: 64, default: 0)

#define EVALUATE(In, Out, ...)                                                 \
  In a, b, c;                                                                  \
  __builtin_memcpy(&a, slot + 0, sizeof a);                                    \
  __builtin_memcpy(&b, slot + 1, sizeof b);                                    \
  __builtin_memcpy(&c, slot + 2, sizeof c);                                    \
  Out result = (__VA_ARGS__);                                                  \
  __builtin_memcpy(slot + 3, &result, sizeof result);

#ifdef __AMDGPU__
#define CHECK_WITHIN(ulps, name, In, Out, ...)                                 \
  __attribute__((amdgpu_kernel, visibility("protected"))) void name(u64 *slot) { \
    slot += 4 * (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_wavefrontsize() + \
                 __builtin_amdgcn_workitem_id_x());                            \
    EVALUATE(In, Out, __VA_ARGS__)                                             \
  }
#else
#define CHECK_WITHIN(ulps, name, In, Out, ...)                                 \
  const u32 name##_facts[] = {FLOAT_WIDTH(In), FLOAT_WIDTH(Out), ulps};        \
  void name(u64 *slot) { EVALUATE(In, Out, __VA_ARGS__) }
#endif

#define CHECK(...) CHECK_WITHIN(0, __VA_ARGS__)
