// single, master and masked each admit the one thread that they name, or none.
#include "check.h"

enum { ROUNDS = 5 };

int main(void) {
  const int sizes[] = {1, 7, 65};
  for (int k = 0; k < LENGTH(sizes); k++) {
    int size = sizes[k], singles = 0, masters = 0, filtered = 0;
#pragma omp target parallel num_threads(size) map(tofrom : singles, masters, filtered)
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single
      singles++;
      CHECK_EQ(singles, round + 1);
#pragma omp master
      masters += 1 + omp_get_thread_num();
#pragma omp masked
      masters += 10 + omp_get_thread_num();
#pragma omp masked filter(16 * round)
      {
        CHECK_EQ(omp_get_thread_num(), 16 * round);
        filtered++;
      }
#pragma omp masked filter(-1)
      filtered = -1000;
#pragma omp barrier
    }
    CHECK_EQ(singles, ROUNDS);
    CHECK_EQ(masters, 11 * ROUNDS);
    CHECK_EQ(filtered, (size + 15) / 16);
  }
  return finish();
}
