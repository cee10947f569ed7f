// C's arithmetic, whose results are the same on a card as on the host, bit for bit.

#include "check.h"

#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)
#define BITS(T) (8 * sizeof(T))
#define AS(To, value) (((union { __typeof__(value) from; To to; }){.from = (value)}).to)
// Neither 0 nor -1.
#define DIVISOR(T, b) ((T)(b + 1) == 0 || b == 0 ? (T)3 : b)

#define INTEGERS(T)                                                            \
  CHECK(sums_##T, T, T, a + b - (c ^ 5) + ((a + c) << 3))                      \
  CHECK(products_##T, T, T, a * b + c * 1000)                                  \
  CHECK(quotients_##T, T, T, a / DIVISOR(T, b) + c / 7 * 3)                    \
  CHECK(remainders_##T, T, T, a % DIVISOR(T, b) ^ c % 10)                      \
  CHECK(shifts_##T, T, T, (a << (b & (BITS(T) - 1))) ^ (a >> (c & (BITS(T) - 1)))) \
  CHECK(logic_##T, T, T, ((a & b) | (~a & c)) + ~(a ^ b) + (a >> 3 & 15))      \
  CHECK(order_##T, T, u32, (a < b) + 2 * (a >= c) + 4 * (b == c) + 8 * (a != 0)) \
  CHECK(extremes_##T, T, T, MAX(MIN(a, b), MIN(MAX(a, b), c)) ^ MIN(MIN(a, b), c)) \
  CHECK(limits_##T, T, T, MIN(MAX(a, (T)3), (T)100))                           \
  CHECK(overflows_##T, T, T, __builtin_add_overflow(a, b, &c) + 2 * __builtin_sub_overflow(a, b, &c) + \
        4 * __builtin_mul_overflow(a, b, &c))                                  \
  CHECK(widened_##T, T, i64, (i64)a * b + c)                                   \
  CHECK(single_of_##T, T, f32, a)                                              \
  CHECK(double_of_##T, T, f64, a)                                              \
  CHECK(half_of_##T, T, f16, (f32)a)

#define BITS_OF(width)                                                         \
  CHECK(counts_##width, u##width, u32, __builtin_popcountg(a) + 100 * __builtin_clzg(a, width) + \
        10000 * __builtin_ctzg(b, width))                                      \
  CHECK(turned_##width, u##width, u##width, __builtin_rotateleft##width(a, b) ^ __builtin_bitreverse##width(c)) \
  INTEGERS(u##width) INTEGERS(i##width)

BITS_OF(8) BITS_OF(16) BITS_OF(32) BITS_OF(64)
CHECK(swapped, u64, u64, __builtin_bswap32(a) + __builtin_bswap16(b))
// There clang 22 moves only 16 bits of each word, with `v_mov_b16`.
#if !defined(__gfx1100__) || defined(__OPTIMIZE__)
CHECK(swapped_64, u64, u64, __builtin_bswap64(a))
#endif
CHECK(signs, i64, i32, __builtin_clrsb(a) + 100 * __builtin_clrsbll(b) + 10000 * __builtin_ffsll(c))
CHECK(narrow_products, u32, u64, (u64)(a >> 8) * (b >> 8) + ((i32)a >> 9) * ((i32)c >> 8))
CHECK(narrow_quotients, u32, u32, (a >> 9) / (b >> 12 | 1) + ((i32)a >> 10) % ((i32)(c >> 13) + 1))

typedef unsigned __int128 u128;
#define JOIN(a, b) ((u128)(a) << 64 | (b))
#define FOLD(x) ({ u128 all = (x); (u64)all * 3 + (u64)(all >> 64); })
CHECK(sums_128, u64, u64, FOLD(JOIN(a, b) + JOIN(b, c) - JOIN(c, a) * 5))
CHECK(products_128, u64, u64, FOLD(JOIN(a, b) * JOIN(c, a) + (__int128)(i64)a * (i64)b))
CHECK(shifts_128, u64, u64, FOLD((JOIN(a, b) << c % 128) ^ ((__int128)JOIN(a, b) >> c % 127)))
CHECK(quotients_128, u64, u64, FOLD(JOIN(a, b) / (JOIN(c % 4, c) | 1)))
CHECK(order_128, u64, u64, (__int128)JOIN(a, b) < (__int128)JOIN(c, a))

#define VECTORS(T)                                                             \
  typedef T T##s __attribute__((vector_size(8)));                              \
  CHECK(vector_sums_##T, T##s, T##s, a * b + c - (a >> 2))                     \
  CHECK(vector_order_##T, T##s, T##s, (MIN(a, b) ^ MAX(b, c)) + (T##s)(a < c)) \
  CHECK(vector_saturation_##T, T##s, T##s, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(a, c)) \
  CHECK(vector_shifts_##T, T##s, T##s, (a << (b & 7)) | (c >> (a & 3)))

VECTORS(u8) VECTORS(i8) VECTORS(u16) VECTORS(i16) VECTORS(u32) VECTORS(i32)
CHECK(shuffled_bytes, u8s, u8s, __builtin_shufflevector(a, b, 9, 0, 3, 15, 7, 7, 12, 2))
CHECK(shuffled_halves, u16s, u16s, __builtin_shufflevector(a, b, 5, 0, 3, 6) + c)
CHECK(indexed_byte, u8s, u8, a[b[0] % 8])
#define PRODUCT(n) (i32)a[n] * b[n]
CHECK(dot_of_bytes, i8s, i32, PRODUCT(0) + PRODUCT(1) + PRODUCT(2) + PRODUCT(3) + c[0])
CHECK(dot_of_halves, i16s, i32, PRODUCT(0) + PRODUCT(1) + c[0])

// Out of range, a conversion to an integer is undefined.
#define WITHIN(a, low, high) (a > low && a < high ? a : 0)

// Each cast drops the extra precision that the host gives halves.
#define FLOATS(T, Unsigned)                                                    \
  CHECK(sum_##T, T, T, (T)(a + b) - c)                                         \
  CHECK(product_##T, T, T, -a * __builtin_elementwise_abs(b))                  \
  CHECK(quotient_##T, T, T, a / b)                                             \
  CHECK(reciprocal_##T, T, T, 1 / a)                                           \
  CHECK(root_##T, T, T, __builtin_elementwise_sqrt(a))                         \
  CHECK(floor_##T, T, T, __builtin_elementwise_floor(a))                       \
  CHECK(ceiling_##T, T, T, __builtin_elementwise_ceil(a))                      \
  CHECK(round_##T, T, T, __builtin_elementwise_round(a))                       \
  CHECK(rint_##T, T, T, __builtin_elementwise_rint(a))                         \
  CHECK(sign_##T, T, Unsigned, AS(Unsigned, __builtin_elementwise_copysign((T)2, a))) \
  CHECK(order_##T, T, u32, (a < b) + 2 * !(a >= c) + 4 * (b != c) + 8 * __builtin_isunordered(a, b)) \
  CHECK(choice_##T, T, T, a > b ? -c : b)                                      \
  CHECK(class_##T, T, u32, __builtin_fpclassify(1, 2, 3, 4, 5, a) + 8 * __builtin_isfinite(b)) \
  CHECK(unit_##T, T, T, a != a || a == 0 ? (T)1 : MIN(MAX((T)(a * (T)0.75), (T)0), (T)1) + 0) \
  CHECK(to_i16_##T, T, i16, WITHIN(a, -32000, 32000))                          \
  CHECK(to_i32_##T, T, i32, WITHIN(a, -2e9, 2e9))                              \
  CHECK(to_u32_##T, T, u32, WITHIN(a, -1, 4e9))                                \
  CHECK(to_i64_##T, T, i64, WITHIN(a, -9e18, 9e18))                            \
  CHECK(to_u64_##T, T, u64, WITHIN(a, -1, 1.8e19))                             \
  CHECK(to_half_##T, T, f16, a)                                                \
  CHECK(to_single_##T, T, f32, a)                                              \
  CHECK(to_double_##T, T, f64, a)

FLOATS(f16, u16) FLOATS(f32, u32) FLOATS(f64, u64)

// The steps of `/` one by one. The last ignores the quotient's sign, so negating that changes nothing,
// but that the lowering no longer recognises a division.
#ifdef __AMDGPU__
#define BY_STEPS(T, f) ({                                                      \
    _Bool is_scaled;                                                           \
    T divisor = __builtin_amdgcn_div_scale##f(a, b, 0, &is_scaled);            \
    T dividend = __builtin_amdgcn_div_scale##f(a, b, 1, &is_scaled);           \
    T inverse = __builtin_amdgcn_rcp##f(divisor);                              \
    for (int step = 0; step < sizeof(T) / 4; step++)                           \
      inverse = __builtin_fma##f(__builtin_fma##f(-divisor, inverse, 1), inverse, inverse); \
    T guess = dividend * inverse;                                              \
    if (sizeof(T) == 4)                                                        \
      guess = __builtin_fma##f(__builtin_fma##f(-divisor, guess, dividend), inverse, guess); \
    T rest = __builtin_fma##f(-divisor, guess, dividend);                      \
    __builtin_amdgcn_div_fixup##f(-__builtin_amdgcn_div_fmas##f(rest, inverse, guess, is_scaled), b, a); \
  })
#else
#define BY_STEPS(T, f) (a / b)
#endif
CHECK(quotient_by_steps_f32, f32, f32, BY_STEPS(f32, f))
CHECK(quotient_by_steps_f64, f64, f64, BY_STEPS(f64, ))
CHECK(fused_f32, f32, f32, __builtin_fmaf(a, b, -c))
CHECK(fused_f64, f64, f64, __builtin_fma(a, b, -c))
CHECK(mixed, f16, f32, __builtin_fmaf(a, b, c))
CHECK(complex_product, f32, f32, __real__(__builtin_complex(a, b) * c + __builtin_complex(c, a)))

#define PAIRS(T)                                                               \
  typedef T T##s __attribute__((vector_size(2 * sizeof(T))));                  \
  CHECK(pair_##T, T, T, ({ T##s x = {a, b}, y = {c, -a}; x = x * y; x = x + y; x[0] - x[1]; }))

PAIRS(f16) PAIRS(f32) PAIRS(f64)

CHECK(brain_sum, f32, f32, ({ __bf16 sum = (__bf16)a + (__bf16)b; sum; }))
CHECK(brain_product, f32, f32, ({ __bf16 product = (__bf16)a * (__bf16)b; product; }))

#ifndef __AMDGPU__
// The host's libgcc may be too old to have it. With a result of type `__bf16` it would call itself.
f16 __truncsfbf2(f32 single) {
  u32 bits = AS(u32, single);
  return AS(f16, (u16)(single != single ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16));
}
#endif
