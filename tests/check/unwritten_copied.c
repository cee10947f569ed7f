// Elements that nothing wrote are copied, unchanged, into a result.
#include <stdio.h>

int main(void) {
  float in[64] = {1}, out[64];
#pragma omp target teams distribute parallel for map(alloc: in) map(from: out)
  for (int i = 0; i < 64; i++)
    out[i] = in[i]; // finding: unwritten "map(to: in)" "a copy of it"
  printf("%g\n", out[0]);
}
