// With a seed, a reader that has seen a relaxed flag may still load the older value of what was
// stored before it. With flushes it never does, and it never goes back to an older value.
// vendor: nvidia
// seed: 1 2 3
#include <omp.h>
enum { TRIALS = 40 };

static int stale_reads(int has_flushes) {
  int values[TRIALS] = {0}, flags[TRIALS] = {0}, stale = 0, backwards = 0;
#pragma omp target parallel num_threads(64) map(values, flags, stale, backwards)
  for (int trial = 0; trial < TRIALS; trial++) {
    if (omp_get_thread_num() == 32) {
#pragma omp atomic write
      values[trial] = 1;
      if (has_flushes) {
#pragma omp flush
      }
#pragma omp atomic write
      flags[trial] = 1;
    } else if (omp_get_thread_num() == 0) {
      int go = 0, first, second;
      while (!go) {
#pragma omp atomic read
        go = flags[trial];
      }
      if (has_flushes) {
#pragma omp flush
      }
#pragma omp atomic read
      first = values[trial];
#pragma omp atomic read
      second = values[trial];
      stale += !first, backwards += second < first;
    }
  }
  return backwards ? -1 : stale;
}

int main(void) { return stale_reads(0) <= 0 || stale_reads(1) != 0; }
