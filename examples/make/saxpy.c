#include <stdio.h>

enum { COUNT = 10000 };
static float x[COUNT], y[COUNT];

int main(void) {
  for (int i = 0; i < COUNT; i++)
    x[i] = y[i] = i;

#pragma omp target teams distribute parallel for map(to : x) map(tofrom : y)
  for (int i = 0; i < COUNT; i++)
    y[i] += 2 * x[i];

  int wrong = 0;
  for (int i = 0; i < COUNT; i++)
    wrong += y[i] != 3 * i;
  printf("%d of %d correct\n", COUNT - wrong, COUNT);
  return wrong != 0;
}
