#include "timing.h"

__attribute__((noinline)) void triad(double *a, const double *b, const double *c, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    a[i] = b[i] + 3 * c[i];
}

int main(void) {
  int n = SCALE * (1 << 24), is_right = 1;
  double *a = samples(n, 0), *b = samples(n, 1), *c = samples(n, 2);
#pragma omp target data map(from : a[0 : n]) map(to : b[0 : n], c[0 : n])
  TIME(triad(a, b, c, n));
  for (int i = 0; i < n; i++)
    is_right &= a[i] == b[i] + 3 * c[i];
  return report(is_right, 3 * sizeof *a * n);
}
