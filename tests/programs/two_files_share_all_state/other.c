#include "other.h"
#include <omp.h>

int max_threads(void) { return omp_get_max_threads(); }
void set_threads(int count) { omp_set_num_threads(count); }
int in_final(void) { return omp_in_final(); }

void dynamic_loop(int *runs, int n) {
#pragma omp for schedule(dynamic, 3)
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    runs[i] += 10;
  }
}

void in_order(int *next, int i) {
#pragma omp ordered
  *next += *next == i;
}

int sum_in_region(const int *values, int n) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += values[i];
  return sum;
}

int kernel_of_other_file(void) {
  int count = 0;
#pragma omp target teams distribute parallel for num_teams(3) reduction(+ : count)
  for (int i = 0; i < 100; i++)
    count += omp_get_level();
  return count;
}
