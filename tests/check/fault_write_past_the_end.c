// A fault stops a checked run as it does any other, and is among the findings.
#include <stdlib.h>

int main(void) {
  int n = 64, *values = calloc(n + 1, sizeof *values);
#pragma omp target teams distribute parallel for map(tofrom : values[0 : n])
  for (int i = 0; i <= n; i++)
    values[i] += i; // finding: fault "`map` clause"
  return 0;
}
