// The `reduction` clause is missing.
#include <stdio.h>
int main(void) {
  double a[1000], sum = 0;
  for (int i = 0; i < 1000; i++) a[i] = 1;
#pragma omp target teams distribute parallel for map(to : a) map(tofrom : sum)
  for (int i = 0; i < 1000; i++)
    sum += a[i]; // finding: race "`sum`" "reduction(+: sum)"
  printf("%g\n", sum);
}
