// A region relies on data that a deferred `enter data` may not have sent yet.
#include <stdlib.h>

int main(void) {
  int *table = calloc(64, sizeof *table), last = 1;
#pragma omp target enter data nowait map(to : table[0 : 64]) // finding: race "table[0:64]" "copied to the device"
#pragma omp target map(from : last)
  last = table[63];
#pragma omp taskwait
#pragma omp target exit data map(delete : table[0 : 64])
  return last;
}
