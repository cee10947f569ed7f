// Each section runs once, with fewer or more threads than sections.
#include "check.h"

int main(void) {
  const int sizes[] = {1, 2, 4, 33};
  for (int k = 0; k < LENGTH(sizes); k++) {
    int runs[4] = {0}, last = 0, sum = 0;
#pragma omp target parallel num_threads(sizes[k]) map(tofrom : runs, last, sum)
    {
#pragma omp sections lastprivate(last) reduction(+ : sum)
      {
#pragma omp section
        runs[0]++, last = 1, sum += 1;
#pragma omp section
        runs[1]++, last = 2, sum += 10;
#pragma omp section
        runs[2]++, last = 3, sum += 100;
      }
      CHECK_EQ(sum, 111);
#pragma omp sections nowait
      {
        ATOMIC_ADD(runs[3], 1);
      }
    }
    CHECK_EQ(last, 3);
    for (int i = 0; i < LENGTH(runs); i++)
      CHECK_EQ(runs[i], 1);
  }
  return finish();
}
