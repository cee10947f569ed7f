// ROCm's maths library, against the host's in `long double`. Each row has the errors in ulps that the
// library's manual states for single, double and half precision.

#include "check.h"

#ifdef __AMDGPU__
#define FUNCTION(name, T, ulps, parameters, arguments, reference)              \
  T __ocml_##name##_##T parameters;                                            \
  CHECK(name##_##T, T, T, __ocml_##name##_##T arguments)
#else
#include <math.h>
typedef long double Exact;
Exact exp10l(Exact), j0l(Exact), j1l(Exact), y0l(Exact), y1l(Exact);

#define FUNCTION(name, T, ulps, parameters, arguments, reference)              \
  static Exact exact_##name##_##T(Exact a, Exact b, Exact c) { return reference; } \
  CHECK_WITHIN(ulps, name##_##T, T, T, ({ __typeof__(exact_##name##_##T) *exact = exact_##name##_##T; \
                                          exact(FIRST arguments, SECOND arguments, c); }))
#define FIRST(first, ...) (first)
#define SECOND(...) SECOND_OF(__VA_ARGS__, 0, 0)
#define SECOND_OF(first, second, ...) (second)

static const Exact PI = 3.14159265358979323846264338327950288L;

static Exact sin_pi(Exact x) {
  Exact angle = remainderl(x, 2);
  if (fabsl(angle) > 0.5L)
    angle = copysignl(1, angle) - angle;
  return angle == 0 ? copysignl(0, x) : sinl(PI * angle);
}

static Exact cos_pi(Exact x) { return sinl(PI * (0.5L - fabsl(remainderl(x, 2)))); }

// Of the first kind, and modified.
static Exact bessel_i(int order, Exact x) {
  Exact term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 200; k++)
    sum += term *= x * x / 4 / k / (k + order);
  return sum;
}

// Where a falling or rising function, which is defined from `low` to `high`, has the value `y`.
static Exact inverse(Exact (*function)(Exact), Exact y, Exact low, Exact high) {
  int rises = function(high) > function(low);
  for (int step = 0; step < 100; step++)
    *((function((low + high) / 2) < y) == rises ? &low : &high) = (low + high) / 2;
  return low;
}

static Exact normal(Exact x) { return erfcl(-x / sqrtl(2)) / 2; }
#endif

#define EACH(name, single, double, half, parameters, arguments, reference)     \
  FUNCTION(name, f32, single, parameters(f32), arguments, reference)           \
  FUNCTION(name, f64, double, parameters(f64), arguments, reference)           \
  FUNCTION(name, f16, half, parameters(f16), arguments, reference)
#define ONE(T) (T)
#define TWO(T) (T, T)
#define WITH_INTEGER(T) (T, int)
#define UNARY(name, single, double, half, reference) EACH(name, single, double, half, ONE, (a), reference)
#define BINARY(name, single, double, half, reference) EACH(name, single, double, half, TWO, (a, b), reference)
// For a function whose error is stated, or whose reference is good, only in a range.
#define RANGE(name, single, double, half, low, high, reference)                \
  EACH(name, single, double, half, ONE, (a > low && a < high ? a : (__typeof__(a))(low / 4 + high / 4)), reference)
#define SMALL(b) (b > -3000 && b < 3000 ? (int)b : 3)

UNARY(acos, 4, 4, 2, acosl(a))
UNARY(acosh, 4, 4, 2, acoshl(a))
UNARY(acospi, 5, 5, 2, acosl(a) / PI)
UNARY(asin, 4, 4, 2, asinl(a))
UNARY(asinh, 4, 4, 2, asinhl(a))
UNARY(asinpi, 5, 5, 2, asinl(a) / PI)
UNARY(atan, 5, 5, 2, atanl(a))
UNARY(atanh, 5, 5, 2, atanhl(a))
UNARY(atanpi, 5, 5, 2, atanl(a) / PI)
BINARY(atan2, 6, 6, 2, atan2l(a, b))
BINARY(atan2pi, 6, 6, 2, atan2l(a, b) / PI)
UNARY(cbrt, 2, 2, 2, cbrtl(a))
UNARY(rcbrt, 2, 2, 2, 1 / cbrtl(a))
UNARY(cos, 4, 4, 2, cosl(a))
UNARY(cosh, 4, 4, 2, coshl(a))
UNARY(cospi, 4, 4, 2, cos_pi(a))
UNARY(sin, 4, 4, 2, sinl(a))
UNARY(sinh, 4, 4, 2, sinhl(a))
UNARY(sinpi, 4, 4, 2, sin_pi(a))
UNARY(tan, 5, 5, 2, tanl(a))
UNARY(tanh, 5, 5, 2, tanhl(a))
RANGE(tanpi, 6, 6, 2, -0.49, 0.49, tanl(PI * a))
UNARY(erf, 16, 16, 4, erfl(a))
UNARY(erfc, 16, 16, 4, erfcl(a))
RANGE(erfcx, 6, 6, 2, -3.0, 50.0, expl(a * a) * erfcl(a))
RANGE(erfinv, 3, 8, 2, 0.001, 0.999, inverse(erfl, a, 0, 9))
RANGE(erfcinv, 7, 8, 3, 1e-30, 0.99, inverse(erfcl, a, 0, 30))
UNARY(ncdf, 16, 16, 4, normal(a))
RANGE(ncdfinv, 16, 16, 4, 1e-30, 0.49, inverse(normal, a, -30, 0))
UNARY(exp, 3, 3, 2, expl(a))
UNARY(exp2, 3, 3, 2, exp2l(a))
UNARY(exp10, 3, 3, 2, exp10l(a))
UNARY(expm1, 3, 3, 2, expm1l(a))
UNARY(log, 3, 3, 2, logl(a))
UNARY(log2, 3, 3, 2, log2l(a))
UNARY(log10, 3, 3, 2, log10l(a))
UNARY(log1p, 2, 2, 2, log1pl(a))
BINARY(pow, 16, 16, 4, powl(a, b))
EACH(pown, 16, 16, 4, WITH_INTEGER, (a, SMALL(b)), powl(a, b))
BINARY(hypot, 4, 4, 2, hypotl(a, b))
BINARY(rhypot, 2, 2, 2, 1 / hypotl(a, b))
UNARY(rsqrt, 2, 2, 1, 1 / sqrtl(a))
RANGE(lgamma, 6, 4, 3, 0.0, 1e30, lgammal(a))
// Further below, `tgamma` in single precision rounds `3 - a`, and then overflows within.
RANGE(tgamma, 16, 16, 4, -5.0, 200.0, tgammal(a))
RANGE(i0, 6, 6, 2, -30.0, 40.0, bessel_i(0, a))
// Below -8, `i1` in double precision takes the root of its argument.
RANGE(i1, 6, 6, 2, -8.0, 40.0, bessel_i(1, a))
RANGE(j0, 6, 6, 2, 0.0, 12.0, j0l(a))
RANGE(j1, 6, 6, 2, 0.0, 12.0, j1l(a))
RANGE(y0, 6, 6, 6, 0.0, 12.0, y0l(a))
RANGE(y1, 6, 6, 6, 0.0, 12.0, y1l(a))

UNARY(sqrt, 0, 0, 0, sqrt(a))
UNARY(ceil, 0, 0, 0, ceill(a))
UNARY(floor, 0, 0, 0, floorl(a))
UNARY(rint, 0, 0, 0, rintl(a))
UNARY(round, 0, 0, 0, roundl(a))
UNARY(trunc, 0, 0, 0, truncl(a))
UNARY(logb, 0, 0, 0, logbl(a))
BINARY(fmod, 0, 0, 0, fmodl(a, b))
BINARY(remainder, 0, 0, 0, remainderl(a, b))
BINARY(fdim, 0, 0, 0, fdim(a, b))
EACH(ldexp, 0, 0, 0, WITH_INTEGER, (a, SMALL(b)), ldexpl(a, b))
