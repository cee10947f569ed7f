#include "timing.h"

static inline double seven_points(const double *u, int i, int n) {
  return u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6 * u[i];
}

__attribute__((noinline)) void laplace(double *v, const double *u, int n) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        v[(z * n + y) * n + x] = seven_points(u, (z * n + y) * n + x, n);
}

int main(void) {
  int n = scaled_side(160), cells = n * n * n, is_right = 1;
  double *u = samples(cells, 0), *v = samples(cells, 1);
#pragma omp target data map(to : u[0 : cells]) map(tofrom : v[0 : cells])
  TIME(laplace(v, u, n));
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int i = (z * n + y) * n + 1; i % n < n - 1; i++)
        is_right &= v[i] == seven_points(u, i, n);
  return report(is_right, 2 * sizeof *u * cells);
}
