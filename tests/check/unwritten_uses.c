// Unwritten values decide a branch and form an address.
#include <stdio.h>

int main(void) {
  int flag[1] = {1}, index[1] = {1}, out[4] = {0};
#pragma omp target map(alloc: flag, index)
  {
    if (flag[0] > 0) // finding: unwritten "flag" "branch"
      printf("set\n");
    out[index[0] & 3] = 1; // finding: unwritten "index" "address"
  }
}
