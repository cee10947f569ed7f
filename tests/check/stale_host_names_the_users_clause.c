// A report gives the user's own name and clause, not a mapper's or those that the compiler adds.
#include <stdlib.h>

typedef struct {
  int count, *values;
} List;
#pragma omp declare mapper(List s) map(s, s.values[0 : s.count])

volatile int sink;

int main(void) {
  List list = {64, calloc(64, sizeof(int))};
#pragma omp target data map(tofrom : list)
  {
    int *values = list.values;
#pragma omp target
    values[3] = 1;
    sink = 2 * values[3]; // finding: stale-host "from(list.values[0:list.count])"
  }

  static struct {
    int first, second;
  } pair;
#pragma omp target data map(tofrom : pair) map(tofrom : pair.first, pair.second)
  {
#pragma omp target
    pair.first = 1;
    sink = 2 * pair.first; // finding: stale-host "by `map(tofrom:)`"
  }
  free(list.values);
}
