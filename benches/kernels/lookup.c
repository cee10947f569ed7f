// A table look-up whose own work needs many registers, so that the runtime's come on top.
#include "lookup.h"
#include "bench.h"

static struct {
  int n;
  double *table, *out, host_table[ENTRIES * CHANNELS];
} job;

static void prepare(void) {
  job.n = problem_size(1 << 15, 1 << 22);
  job.table = samples(ENTRIES * CHANNELS, 0), job.out = samples(job.n, 0);
  from_device(job.host_table, job.table, sizeof job.host_table);
}

static void launch(void) {
  int n = job.n;
  double *table = job.table, *out = job.out;
#ifdef CUBIN
  LAUNCH_TWIN(blocks_for(n, 128), 128, &n, &table, &out);
#else
#pragma omp target teams distribute parallel for is_device_ptr(table, out)
  for (int i = 0; i < n; i++)
    out[i] = look_up(table, i);
#endif
}

static double expected(long i) { return look_up(job.host_table, i); }

static int is_right(void) { return holds(job.out, job.n, expected); }
