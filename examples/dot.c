// A dot product on the GPU: `devrt run examples/dot.c`.
#include <omp.h>
#include <stdio.h>

enum { N = 100000 };
static double x[N], y[N];

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i, y[i] = 2;

  double dot = 0;
  int teams = 0;
#pragma omp target teams distribute parallel for reduction(+ : dot) map(to : x, y) map(teams)
  for (int i = 0; i < N; i++) {
    dot += x[i] * y[i];
    if (i == 0 && !omp_is_initial_device())
      teams = omp_get_num_teams();
  }

  printf("dot = %.0f, from %d teams on the device\n", dot, teams);
  return dot != (double)N * (N - 1) || teams == 0;
}
