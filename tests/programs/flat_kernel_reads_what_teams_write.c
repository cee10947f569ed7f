// A team tests a value that others are lowering, without `atomic`. Whatever it sees, all of its
// threads must see the same, or only some would go on to the region.
// rewrite: does not start the runtime
#include "check.h"

enum { TEAMS = 64, WIDTH = 128 };

int main(void) {
  int least = TEAMS, marks[TEAMS][WIDTH] = {0};
#pragma omp target teams distribute map(least, marks)
  for (int team = 0; team < TEAMS; team++) {
    int own = team * 37 % TEAMS;
    if (own < least) { // finding: race
#pragma omp parallel for
      for (int i = 0; i < WIDTH; i++)
        marks[team][i] = 1;
      __atomic_fetch_min(&least, own, __ATOMIC_RELAXED);
    }
  }
  CHECK(least == 0 && marks[0][0] == 1);
  for (int team = 0; team < TEAMS; team++)
    for (int i = 0; i < WIDTH; i++)
      CHECK_EQ(marks[team][i], marks[team][0]);
  return finish();
}
