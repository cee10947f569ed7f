#include "timing.h"

double result;

__attribute__((noinline)) void dot(const double *a, const double *b, int n) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  result = sum;
}

int main(void) {
  int n = SCALE * (1 << 24);
  double *a = samples(n, 0), *b = samples(n, 1), expected = 0;
#pragma omp target data map(to : a[0 : n], b[0 : n])
  TIME(dot(a, b, n));
  for (int i = 0; i < n; i++)
    expected += a[i] * b[i];
  return report(result == expected, 2 * sizeof *a * n);
}
