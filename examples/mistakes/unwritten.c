// `map(from:)` sends nothing to the device, so the zeros stay behind.
#include <stdio.h>

int main(void) {
  int counts[64] = {0};
#pragma omp target teams distribute parallel for map(from : counts)
  for (int i = 0; i < 64; i++)
    counts[i] += i;
  printf("%d\n", counts[1]);
}
