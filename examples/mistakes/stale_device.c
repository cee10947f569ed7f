// `scale` is on the device already, so the second `map(to:)` copies nothing.
#include <stdio.h>

int main(void) {
  int scale = 1, result;
#pragma omp target data map(to : scale)
  {
    scale = 2;
#pragma omp target map(to : scale) map(from : result)
    result = 10 * scale;
  }
  printf("%d\n", result);
}
