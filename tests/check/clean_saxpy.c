// The plainest correct program earns not even a note.
// no-notes
#include <stdlib.h>

int main(void) {
  enum { N = 1000 };
  float *x = malloc(N * sizeof *x), *y = malloc(N * sizeof *y);
  for (int i = 0; i < N; i++)
    x[i] = i, y[i] = 1;
#pragma omp target teams distribute parallel for map(to : x[0 : N]) map(tofrom : y[0 : N])
  for (int i = 0; i < N; i++)
    y[i] += 2 * x[i];
  return y[N - 1] != 2 * N - 1;
}
