// Only half of an array is sent, and what is computed from the rest comes back a kernel later.
#include <stdio.h>

int main(void) {
  double in[128] = {1}, middle[128], out[128];
#pragma omp target enter data map(alloc: in, middle)
#pragma omp target update to(in[0:64])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 128; i++)
    middle[i] = 2 * in[i]; // finding: unwritten "target update to(in)"
#pragma omp target exit data map(delete: in)
#pragma omp target teams distribute parallel for map(from: out)
  for (int i = 0; i < 128; i++)
    out[i] = middle[i];
#pragma omp target exit data map(delete: middle)
  printf("%g\n", out[0]);
}
