// A loop of uneven iterations, handed out one at a time.
#include "bench.h"

enum { PER_TEAM = 2048, THREADS = 128 };

static struct {
  int n;
  double *in, *out;
} job;

static void prepare(void) {
  job.n = problem_size(1 << 16, 1 << 24);
  job.in = samples(job.n, 0), job.out = samples(job.n, 0);
}

static void launch(void) {
  int n = job.n, per_team = PER_TEAM;
  double *in = job.in, *out = job.out;
#ifdef CUBIN
  LAUNCH_TWIN(n / per_team, THREADS, &per_team, &in, &out);
#else
#pragma omp target teams distribute parallel for num_teams(n / per_team) thread_limit(THREADS)     \
    dist_schedule(static, per_team) schedule(dynamic) is_device_ptr(in, out)
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (double left = in[i]; left > 0; left--)
      sum += left;
    out[i] = sum;
  }
#endif
}

static double expected(long i) { return sample(i) * (sample(i) + 1) / 2; }

static int is_right(void) { return holds(job.out, job.n, expected); }
