// The host refills an array in each step of a loop, inside one `target data`.
#include <stdlib.h>

int main(void) {
  int n = 50000;
  double *input = calloc(n, sizeof *input), *total = calloc(n, sizeof *total);
#pragma omp target data map(to : input[0 : n]) map(tofrom : total[0 : n])
  for (int step = 0; step < 3; step++) {
    for (int i = 0; i < n; i++)
      input[i] = step;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      total[i] += input[i]; // finding: stale-device "`input[0:n]`" "100,000 times"
  }
  return total[n - 1] != 0;
}
