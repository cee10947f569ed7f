// The section counts bytes, where it should count elements.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n = 100, bytes = n * sizeof(int), *values = calloc(n, sizeof(int)), first;
#pragma omp target map(to : values[0 : bytes]) map(from : first)
  first = values[0];
  printf("%d\n", first);
}
