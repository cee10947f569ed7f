// Each program here is built twice: for the emulator, and without OpenMP for one host thread.
// Its data stays on the device, and it prints the time of its fastest run of the kernel.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { RUNS = 5 };

// How many times the usual work the kernel does.
#ifndef SCALE
#define SCALE 1
#endif

// The side of a cube with SCALE times the cells of one whose side is `usual`.
static inline int scaled_side(int usual) {
  int side = 1;
  while ((side + 0.5) * (side + 0.5) * (side + 0.5) < (double)SCALE * usual * usual * usual)
    side++;
  return side;
}

// Small whole numbers, whose sums and products are exact in any order.
static inline double *samples(long count, int first) {
  double *values = malloc(count * sizeof *values);
  for (long i = 0; i < count; i++)
    values[i] = (first + i * 7 + i / 13) % 16;
  return values;
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static double least_wall = 1e9, least_cpu = 1e9;

#define TIME(kernel)                                                                               \
  for (int run = 0; run < RUNS; run++) {                                                           \
    double wall = -seconds(CLOCK_MONOTONIC), cpu = -seconds(CLOCK_PROCESS_CPUTIME_ID);             \
    kernel;                                                                                        \
    wall += seconds(CLOCK_MONOTONIC), cpu += seconds(CLOCK_PROCESS_CPUTIME_ID);                    \
    least_wall = wall < least_wall ? wall : least_wall;                                            \
    least_cpu = cpu < least_cpu ? cpu : least_cpu;                                                 \
  }

static int report(int is_right, size_t mapped_bytes) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("{\"wall\": %f, \"cpu\": %f, \"process_cpu\": %f, \"peak_kib\": %ld, "
         "\"mapped_bytes\": %zu}\n",
         least_wall, least_cpu, seconds(CLOCK_PROCESS_CPUTIME_ID), usage.ru_maxrss, mapped_bytes);
  return !is_right;
}
