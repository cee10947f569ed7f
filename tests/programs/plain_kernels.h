// Kernels that neither nest regions nor set control variables, as the assumption flags promise.
#include "check.h"

enum { TEAMS = 4, THREADS = 64, N = TEAMS * THREADS };

static void run_plain_kernels(void) {
  int cells[N] = {0};
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS)            \
    map(tofrom : cells) reduction(+ : sum)
  for (int i = 0; i < N - 9; i++) {
    cells[i] += omp_get_level();
    sum += i;
  }
#pragma omp target teams distribute num_teams(TEAMS) thread_limit(2 * THREADS) map(tofrom : cells)
  for (int t = 0; t < TEAMS; t++) {
#pragma omp parallel for schedule(dynamic) num_threads(THREADS)
    for (int i = 0; i < THREADS; i++) {
#pragma omp task
      cells[t * THREADS + i] += 10 * omp_get_level();
    }
    cells[t * THREADS] += 100 * omp_get_num_threads();
  }
  CHECK_EQ(sum, (N - 9) * (N - 10) / 2);
  for (int i = 0; i < N; i++)
    CHECK_EQ(cells[i], (i < N - 9) + 10 + 100 * (i % THREADS == 0));
}
