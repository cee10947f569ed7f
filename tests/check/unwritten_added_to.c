// `sums` is read on the device, but map(from:) sends nothing there.
#include <stdio.h>

int main(void) {
  int sums[64] = {0};
#pragma omp target teams distribute parallel for map(from: sums)
  for (int i = 0; i < 64; i++)
    sums[i] += i; // finding: unwritten "sums" "map(tofrom: sums)"
  printf("%d\n", sums[1]);
}
