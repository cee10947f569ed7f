// A five-point stencil over two collapsed loops.
#include "bench.h"

static struct {
  int side;
  double *in, *out;
} job;

static void prepare(void) {
  job.side = problem_size(386, 6146);
  job.in = samples(job.side * job.side, 0), job.out = samples(job.side * job.side, 0);
}

static void launch(void) {
  int side = job.side;
  double *in = job.in, *out = job.out;
#ifdef CUBIN
  LAUNCH_TWIN(blocks_for((side - 2) * (side - 2), 256), 256, &side, &in, &out);
#else
#pragma omp target teams distribute parallel for collapse(2) is_device_ptr(in, out)
  for (int row = 1; row < side - 1; row++)
    for (int column = 1; column < side - 1; column++) {
      int i = row * side + column;
      out[i] = in[i - side] + in[i - 1] + in[i + 1] + in[i + side] - 4 * in[i];
    }
#endif
}

static double expected(long i) {
  long side = job.side, row = i / side, column = i % side;
  if (row % (side - 1) == 0 || column % (side - 1) == 0)
    return sample(i);
  return sample(i - side) + sample(i - 1) + sample(i + 1) + sample(i + side) - 4 * sample(i);
}

static int is_right(void) { return holds(job.out, job.side * job.side, expected); }
