// Teams reductions in `nowait` kernels, which may run at once, keep their results apart.
#include "check.h"

enum { JOBS = 6, N = 900 };

int main(void) {
  long sums[JOBS] = {0};
  for (int job = 0; job < JOBS; job++) {
    long *sum = &sums[job];
#pragma omp target teams distribute parallel for num_teams(job + 2) thread_limit(32) nowait        \
    reduction(+ : sum[0 : 1]) map(tofrom : sum[0 : 1])
    for (int i = 0; i < N; i++)
      sum[0] += job * i;
  }
#pragma omp taskwait
  for (int job = 0; job < JOBS; job++)
    CHECK_EQ(sums[job], job * N * (N - 1) / 2);
  return finish();
}
