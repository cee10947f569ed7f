// Tells how a taskloop was cut up: each task counts its iterations in its own copy of a variable.
#include "check.h"

enum { MOST = 100 };

struct pieces {
  int count, smallest, largest, first;
};

#define CUT(result, trips, clauses)                                                                \
  {                                                                                                \
    int position[MOST], done = 0;                                                                  \
    PRAGMA(omp taskloop firstprivate(done) shared(position) clauses)                               \
    for (int i = 0; i < trips; i++)                                                                \
      position[i] = ++done;                                                                        \
    result = measure(position, trips);                                                             \
  }

#pragma omp declare target
static struct pieces measure(const int *position, int trips) {
  struct pieces found = {0, MOST, 0, 0};
  for (int i = 0; i < trips; i++) {
    if (i + 1 < trips && position[i + 1] != 1)
      continue;
    if (found.count++ == 0)
      found.first = position[i];
    found.smallest = position[i] < found.smallest ? position[i] : found.smallest;
    found.largest = position[i] > found.largest ? position[i] : found.largest;
  }
  return found;
}
#pragma omp end declare target
