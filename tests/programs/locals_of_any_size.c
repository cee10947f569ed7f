// Locals shared with a region may be huge or sized at run time, and their memory is given back.
// env: LIBOMPTARGET_HEAP_SIZE=1048576
#include "check.h"

enum { HUGE_LENGTH = 20000, ROUNDS = 40 };

#pragma omp declare target
static int ends_of_huge(int key) {
  int cells[HUGE_LENGTH];
#pragma omp parallel for num_threads(20)
  for (int i = 0; i < HUGE_LENGTH; i += HUGE_LENGTH / 20 + 1)
    cells[i] = key + i;
  return cells[0] + cells[19 * (HUGE_LENGTH / 20 + 1)];
}

static long sum_of_variable(int length) {
  long sum = 0;
  char cells[length];
#pragma omp parallel for num_threads(33)
  for (int i = 0; i < length; i++)
    cells[i] = 2;
  for (int i = 0; i < length; i++)
    sum += cells[i];
  return sum;
}
#pragma omp end declare target

int main(void) {
  int right = 0;
#pragma omp target teams distribute num_teams(2) map(tofrom : right)
  for (int round = 0; round < ROUNDS; round++) {
    int length = 1 + round * round;
    ATOMIC_ADD(right, ends_of_huge(round) == 2 * round + 19 * (HUGE_LENGTH / 20 + 1));
    ATOMIC_ADD(right, sum_of_variable(length) == 2 * length);
  }
  CHECK_EQ(right, 2 * ROUNDS);
  return finish();
}
