#include "timing.h"

__attribute__((noinline)) void multiply(double *c, const double *a, const double *b, int n) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(void) {
  // Not a power of two, which would slow the host down with cache conflicts.
  int n = scaled_side(500), is_right = 1;
  double *a = samples(n * n, 0), *b = samples(n * n, 1), *c = samples(n * n, 2);
#pragma omp target data map(to : a[0 : n * n], b[0 : n * n]) map(from : c[0 : n * n])
  TIME(multiply(c, a, b, n));
  for (int i = 0; i < n * n; i += 97) {
    double expected = 0;
    for (int k = 0; k < n; k++)
      expected += a[i / n * n + k] * b[k * n + i % n];
    is_right &= c[i] == expected;
  }
  return report(is_right, 3 * sizeof *a * n * n);
}
