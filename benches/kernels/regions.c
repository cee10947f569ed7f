// Sequential code between many short parallel regions.
#include "bench.h"

enum { WIDTH = 96, STEPS = 64 };

static struct {
  int teams;
  double *in, *out;
} job;

static void prepare(void) {
  job.teams = problem_size(64, 1 << 14);
  job.in = samples(job.teams * WIDTH, 0), job.out = samples(job.teams * WIDTH, 0);
}

static void launch(void) {
  int teams = job.teams, steps = STEPS;
  double *in = job.in, *out = job.out;
#ifdef CUBIN
  LAUNCH_TWIN(teams, WIDTH, &steps, &in, &out);
#else
#pragma omp target teams distribute is_device_ptr(in, out)
  for (int team = 0; team < teams; team++) {
    double *row = out + team * WIDTH;
#pragma omp parallel for
    for (int i = 0; i < WIDTH; i++)
      row[i] = in[team * WIDTH + i];
    for (int step = 0; step < steps; step++) {
      double pivot = row[step]++;
#pragma omp parallel for
      for (int i = 0; i < WIDTH; i++)
        row[i] += row[i] < pivot;
    }
  }
#endif
}

// Called for each cell in order, so a row is worked out when its first cell is asked for.
static double expected(long cell) {
  static double row[WIDTH];
  if (cell % WIDTH == 0) {
    for (int i = 0; i < WIDTH; i++)
      row[i] = sample(cell + i);
    for (int step = 0; step < STEPS; step++) {
      double pivot = row[step]++;
      for (int i = 0; i < WIDTH; i++)
        row[i] += row[i] < pivot;
    }
  }
  return row[cell % WIDTH];
}

static int is_right(void) { return holds(job.out, job.teams * WIDTH, expected); }
