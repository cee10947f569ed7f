// Clang gives the runtime the wrapped trip count of an empty loop with an unsigned variable.
#include "check.h"

#define RUN_EMPTY(type, clauses)                                                                   \
  PRAGMA(omp taskloop shared(runs) clauses)                                                        \
  for (type i = first; i < end; i += 2)                                                            \
    runs++;

int main(void) {
  for (int first = 5, end = 5; first < 40; first += 17) {
    int runs = 0;
#pragma omp target map(tofrom : runs)
    {
      RUN_EMPTY(unsigned, grainsize(2))
      RUN_EMPTY(unsigned, num_tasks(3))
      RUN_EMPTY(int, grainsize(2))
      RUN_EMPTY(unsigned long, grainsize(1))
    }
    CHECK_EQ(runs, 0);
  }
  return finish();
}
