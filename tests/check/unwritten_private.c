// `private` gives no first value. Once optimised, the variable is not in memory, and nothing shows.
// levels: O0
#include <stdio.h>

int main(void) {
  int offset = 5, out[64];
#pragma omp target teams distribute parallel for private(offset) map(from: out)
  for (int i = 0; i < 64; i++)
    out[i] = i + offset; // finding: unwritten "firstprivate"
  printf("%d\n", out[0]);
}
