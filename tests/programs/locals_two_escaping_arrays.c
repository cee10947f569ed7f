// A kernel whose parallel region shares two variable-length arrays frees both, and ends.
// Clang refuses such arrays for NVIDIA.
// vendor: amd
#include "check.h"

int main(void) {
  int got = 0, n = 10;
#pragma omp target teams num_teams(1) thread_limit(64) map(from : got)
  {
    int a[n], b[n];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      a[i] = b[i] = i;
    int sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i] + b[i];
    got = sum;
  }
  CHECK_EQ(got, 90);
  return finish();
}
