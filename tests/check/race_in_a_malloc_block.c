// Threads share a block from the device's heap.
#include <stdlib.h>
int main(void) {
  int result;
#pragma omp target map(from : result)
  {
    int *bins = malloc(4 * sizeof(int));
    bins[0] = bins[1] = bins[2] = bins[3] = 0;
#pragma omp parallel for
    for (int i = 0; i < 100; i++)
      bins[i % 4]++; // finding: race "`bins`" "atomic"
    result = bins[1];
    free(bins);
  }
}
