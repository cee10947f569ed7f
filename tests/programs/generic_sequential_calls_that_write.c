// A function that sequential code calls writes once, and to memory that the main thread then reads,
// whatever else calls it and whether or not the kernel is converted to SPMD.
// plugin: needed
#include "check.h"

enum { TEAMS = 3, THREADS = 96 };

#pragma omp begin declare target
#define APART __attribute__((noinline)) static
APART void count_first(int *cell) { ++*cell; }
APART void count_second(int *cell) { *cell += 10; }
APART void count_anywhere(int *cell) { ++*cell; }
APART void count_near_or_far(int *cell) { ++*cell; }
APART void fill(int *cells, int value) { cells[value & 1] = value; }

APART int count_own(int value) {
  int own[2] = {value, value};
  count_anywhere(&own[value & 1]);
  return own[0] + own[1];
}

// It may need the runtime, so the kernels that call it are not flat.
APART int threads(void) { return omp_get_num_threads(); }
#pragma omp end declare target

static int counts[TEAMS], seen[TEAMS][THREADS];
static volatile int unknown_zero;

#define KERNEL _Pragma("omp target teams distribute thread_limit(THREADS) map(counts, seen)")

static void expect(int count, int value) {
  for (int team = 0; team < TEAMS; team++) {
    CHECK_EQ(counts[team], count);
    for (int i = 0; i < THREADS; i++)
      CHECK_EQ(seen[team][i], value);
    counts[team] = 0;
  }
}

static void also_called_with_a_local(void) {
  KERNEL for (int team = 0; team < TEAMS; team++) {
    int value = count_own(team) - 2 * team + threads();
    count_anywhere(&counts[team]);
#pragma omp parallel for
    for (int i = 0; i < THREADS; i++)
      seen[team][i] = value;
  }
  expect(1, 2);
}

static void one_of_two_through_a_pointer(int which) {
  KERNEL for (int team = 0; team < TEAMS; team++) {
    int value = threads();
    (which ? count_second : count_first)(&counts[team]);
#pragma omp parallel for
    for (int i = 0; i < THREADS; i++)
      seen[team][i] = value;
  }
  expect(which ? 10 : 1, 1);
}

static void local_decides_on_a_region(int zero) {
  KERNEL for (int team = 0; team < TEAMS; team++) {
    int filled[2] = {0, 0}, counted[2] = {0, 0};
    fill(filled, threads());
    count_near_or_far(&counted[zero]);
    count_near_or_far(&counts[team]);
    if (filled[1 + zero] && counted[zero]) {
#pragma omp parallel for
      for (int i = 0; i < THREADS; i++)
        seen[team][i] = 7;
    }
  }
  expect(1, 7);
}

int main(void) {
  also_called_with_a_local();
  one_of_two_through_a_pointer(unknown_zero);
  one_of_two_through_a_pointer(unknown_zero + 1);
  local_decides_on_a_region(unknown_zero);
  return finish();
}
