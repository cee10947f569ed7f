// report: past the end of the `malloc` block of 24 bytes
#include <stdlib.h>

int main(void) {
  int *block;
#pragma omp target map(from : block)
  block = malloc(24);
#pragma omp target map(to : block)
  block[6] = 1; // here
}
