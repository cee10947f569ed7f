// Neighbouring threads leave the loop at different times, and take different ways through it.
#include "timing.h"

static inline int collatz_steps(unsigned long value) {
  int steps = 0;
  while (value != 1)
    if (value % 2 == 1) {
      value = 3 * value + 1;
      steps++;
    } else {
      // A loop, since the optimiser would make a mere choice of values free of branches.
      do
        value /= 2, steps++;
      while (value % 2 == 0);
    }
  return steps;
}

__attribute__((noinline)) void count_steps(int *steps, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    steps[i] = collatz_steps(i + 1);
}

int main(void) {
  int n = SCALE * (1 << 16), is_right = 1;
  int *steps = calloc(n, sizeof *steps);
#pragma omp target data map(from : steps[0 : n])
  TIME(count_steps(steps, n));
  for (int i = 0; i < n; i++)
    is_right &= steps[i] == collatz_steps(i + 1);
  return report(is_right, sizeof *steps * n);
}
