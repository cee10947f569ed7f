// One almost empty parallel region, over and over. The call through a pointer in the sequential code
// keeps the kernel generic: the team's other threads wait for regions, and do not run that code.
#include "bench.h"

// The team is of whole warps, since LLVM's runtime would round it down and get a wrong result.
#ifndef WARP
#define WARP 32
#endif
enum { THREADS = (96 + WARP - 1) / WARP * WARP, STEPS = 64 };

static double gentle(int team) { return team % 2 + 1; }
static double steep(int team) { return team % 8 + 1; }
static double (*gains[])(int) = {gentle, steep};
#ifndef CUBIN
#pragma omp declare target to(gains)
#endif

static struct {
  int teams, model;
  double *in, *out;
} job;

static void prepare(void) {
  job.teams = problem_size(64, 1 << 14), job.model = 1;
  job.in = samples(job.teams, 1), job.out = samples(job.teams, 0);
}

static void launch(void) {
  int teams = job.teams, model = job.model, steps = STEPS;
  double *in = job.in, *out = job.out;
#ifdef CUBIN
  LAUNCH_TWIN(teams, THREADS, &model, &steps, &in, &out);
#else
#pragma omp target teams distribute is_device_ptr(in, out)
  for (int team = 0; team < teams; team++) {
    double gain = gains[model](team), *from = in + team, *total = out + team;
    *total = 0;
    for (int step = 0; step < steps; step++) {
#pragma omp parallel num_threads(THREADS)
#pragma omp atomic
      *total += *from + gain;
    }
  }
#endif
}

static double expected(long team) { return STEPS * THREADS * (sample(team + 1) + steep(team)); }

static int is_right(void) { return holds(job.out, job.teams, expected); }
