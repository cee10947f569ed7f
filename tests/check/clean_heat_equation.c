// A solver that keeps its grids on the device, and moves boundaries and samples with `update`.
#include <stdlib.h>

enum { N = 24, CELLS = N * N, STEPS = 4 };

static int mean(const int *u, int at) { return (u[at - 1] + u[at + 1] + u[at - N] + u[at + N]) / 4; }

static long on_device(int *u, int *next, int *source) {
  long digest = 0;
  int i, j, at, value;
#pragma omp target data map(tofrom : u[0 : CELLS]) map(alloc : next[0 : CELLS], source[0 : CELLS])
  {
    for (i = 0; i < CELLS; i++)
      source[i] = i % 7;
#pragma omp target update to(source[0 : CELLS])
    for (int step = 0; step < STEPS; step++) {
      for (j = 0; j < N; j++)
        u[j] = 1000 * (step + 1);
#pragma omp target update to(u[0 : N])
#pragma omp target teams distribute parallel for private(j) private(at) num_teams(2) thread_limit(8)
      for (i = 1; i < N - 1; i++)
        for (j = 1; j < N - 1; j++) {
          at = i * N + j;
          next[at] = mean(u, at) + source[at];
        }
      int change = 0;
#pragma omp target teams distribute parallel for collapse(2) private(value) reduction(max : change)
      for (i = 1; i < N - 1; i++)
        for (j = 1; j < N - 1; j++) {
          value = next[i * N + j];
          if (abs(value - u[i * N + j]) > change)
            change = abs(value - u[i * N + j]);
          u[i * N + j] = value;
        }
#pragma omp target update from(u[N : N])
      digest += change + u[N + N / 2];
    }
  }
  return digest;
}

static long on_host(int *u, int *next, const int *source) {
  long digest = 0;
  for (int step = 0; step < STEPS; step++) {
    int change = 0;
    for (int j = 0; j < N; j++)
      u[j] = 1000 * (step + 1);
    for (int at = N; at < CELLS - N; at++)
      next[at] = at % N % (N - 1) ? mean(u, at) + source[at] : u[at];
    for (int at = N; at < CELLS - N; at++) {
      change = abs(next[at] - u[at]) > change ? abs(next[at] - u[at]) : change;
      u[at] = next[at];
    }
    digest += change + u[N + N / 2];
  }
  return digest;
}

int main(void) {
  static int u[CELLS], twin[CELLS], next[CELLS], source[CELLS];
  long digest = on_device(u, next, source);
  int wrong = digest != on_host(twin, next, source);
  for (int at = 0; at < CELLS; at++)
    wrong |= u[at] != twin[at];
  return wrong;
}
