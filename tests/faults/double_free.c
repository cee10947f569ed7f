// report: double free of the `malloc` block of 24 bytes
#include <stdlib.h>

int main(void) {
  void *block;
#pragma omp target map(from : block)
  free(block = malloc(24));
#pragma omp target map(to : block)
  free(block); // here
}
