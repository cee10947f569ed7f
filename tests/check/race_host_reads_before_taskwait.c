// The host reads the results of deferred regions too early, and then at the right time.
#include <stdlib.h>

int main(int argc, char **argv) {
  int *squares = calloc(5000, sizeof *squares), sum = 0;
#pragma omp target teams distribute parallel for nowait map(from : squares[0 : 5000])
  for (int i = 0; i < 5000; i++)
    squares[i] = i * i;
  volatile int early = squares[3000]; // finding: race "squares[0:5000]" "taskwait"
#pragma omp target nowait map(tofrom : sum) depend(out : sum)
  sum += 5;
#pragma omp taskwait depend(in : argc)
  early = sum; // finding: race "sum"
#pragma omp taskwait
  return squares[3000] + sum != 9000005;
}
