// Separate teams and parallel reductions in one SPMD kernel count every thread of every team.
#include "check.h"

int main(void) {
  const int grids[][2] = {{1, 1}, {3, 33}, {40, 70}};
  for (int k = 0; k < LENGTH(grids); k++) {
    int reduced = 0, counted = 0;
#pragma omp target teams num_teams(grids[k][0]) thread_limit(grids[k][1]) reduction(+ : reduced)   \
    map(tofrom : counted)
#pragma omp parallel reduction(+ : reduced)
    {
      reduced++;
      ATOMIC_ADD(counted, 1);
    }
    CHECK(counted >= 1);
    CHECK_EQ(reduced, counted);
  }
  return finish();
}
