// A reduction and an atomic add to what their variable held, and map(from:) gives it no value.
#include <stdio.h>

int main(void) {
  double sum = 0;
  int count = 0;
#pragma omp target teams distribute parallel for reduction(+: sum) map(from: sum) // finding: unwritten "sum"
  for (int i = 0; i < 256; i++)
    sum += i;
#pragma omp target teams distribute parallel for map(from: count)
  for (int i = 0; i < 256; i++) {
#pragma omp atomic
    count++; // finding: unwritten "count"
  }
  printf("%g %d\n", sum, count);
}
