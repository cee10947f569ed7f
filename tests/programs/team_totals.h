// Teams reductions in SPMD and generic kernels, for a given grid.
#include "check.h"

static void reduce_over(int teams, int threads) {
  int n = 2 * teams * threads + 1;
  long sum = 7;
  int highest = -1;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : sum) reduction(max : highest)
  for (int i = 0; i < n; i++) {
    sum += i;
    highest = i > highest ? i : highest;
  }
  CHECK_EQ(sum, 7 + (long)n * (n - 1) / 2);
  CHECK_EQ(highest, n - 1);

  long squares = 0;
  int granted = 0;
#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : squares, granted)
  {
    long number = omp_get_team_num() + 1;
    squares += number * number;
    granted++;
  }
  CHECK(granted >= 1 && granted <= teams);
  CHECK_EQ(squares, (long)granted * (granted + 1) * (2 * granted + 1) / 6);
}
