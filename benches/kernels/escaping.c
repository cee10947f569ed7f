// Each iteration passes a local array to a function that the compiler cannot see into, so the
// array has to live where other threads could reach it.
#include "bench.h"

static struct {
  int n;
  double *in, *out;
} job;

static void prepare(void) {
  job.n = problem_size(1 << 16, 1 << 22);
  job.in = samples(job.n + 2, 0), job.out = samples(job.n, 0);
}

// Weak, so that without LTO it is as opaque as a function in another file.
__attribute__((weak, noinline)) void gather(double *window, const double *from) {
  for (int k = 0; k < 3; k++)
    window[k] = from[k];
}

static double smooth(const double *from) {
  double window[3];
  gather(window, from);
  return window[0] + 2 * window[1] + window[2];
}

static void launch(void) {
  int n = job.n;
  double *in = job.in, *out = job.out;
#ifdef CUBIN
  LAUNCH_TWIN(blocks_for(n, 256), 256, &n, &in, &out);
#else
#pragma omp target teams distribute parallel for is_device_ptr(in, out)
  for (int i = 0; i < n; i++)
    out[i] = smooth(in + i);
#endif
}

static double expected(long i) { return sample(i) + 2 * sample(i + 1) + sample(i + 2); }

static int is_right(void) { return holds(job.out, job.n, expected); }
