// Only some threads of a warp enter a critical section, from a dynamic loop or another section.
// upstream: a thread enters `critical` once the lock is taken, by whichever thread
// upstream-finds: O0,O2,Lto two threads use
#include "check.h"

enum { N = 90 };

int main(void) {
  int sum = 0, nested = 0, want = 0;
#pragma omp target parallel num_threads(40) map(tofrom : sum, nested)
  {
#pragma omp for schedule(dynamic, 2)
    for (int i = 0; i < N; i++)
      if (i % 7 < 3) {
#pragma omp critical
        sum += i;
      }
    if (omp_get_thread_num() % 8 == 3) {
#pragma omp critical(outer)
#pragma omp critical(inner)
      nested++;
    }
  }
  for (int i = 0; i < N; i++)
    want += i % 7 < 3 ? i : 0;
  CHECK_EQ(sum, want);
  CHECK_EQ(nested, 5);
  return finish();
}
