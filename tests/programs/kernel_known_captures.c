// The regions of a generic kernel see the main thread's locals, whether the plugin has fixed their
// places or their addresses are sent to the workers.
// rewrite: finds the main thread's locals at fixed places
// upstream: in generic mode, it rounds a team down to whole warps
// upstream-fails: O0,O2,Lto got 0, want 1
#include "check.h"

enum { TEAMS = 2, ROUNDS = 4, LARGE = 100 };

#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define SIXTEEN(X, n) FOUR(X, n##0) FOUR(X, n##1) FOUR(X, n##2) FOUR(X, n##3)
// More than the runtime can be told to skip.
#define THIRTY_SIX(X) SIXTEEN(X, 1) SIXTEEN(X, 2) FOUR(X, 3)
#define DECLARE(n) int local##n = n + team;
#define ADD(n) +local##n
#define EXPECT(n) +n + team

int main(void) {
  int regions = 0;
#pragma omp target teams distribute num_teams(TEAMS) thread_limit(64) map(tofrom : regions)
  for (int team = 0; team < TEAMS; team++) {
    int before = team, large[LARGE], after = 0, size = 0;
    __asm__ volatile("" ::: "memory"); // keeps the kernel generic
    for (int round = 0; round < ROUNDS; round++) {
      int copied = 7 * round, members = 0;
      large[LARGE - 1] = round;
      if (round == 2)
        omp_set_num_threads(5);
#pragma omp parallel if (round != 1) firstprivate(copied)
      {
        CHECK_EQ(before, team + round);
        CHECK_EQ(copied, 7 * round);
        CHECK_EQ(large[LARGE - 1], round);
        CHECK(round < 2 || omp_get_max_threads() == 5);
        ATOMIC_ADD(members, 1);
        if (omp_get_thread_num() == omp_get_num_threads() - 1)
          size = omp_get_num_threads(), after += before;
      }
      CHECK_EQ(members, size);
      CHECK(round == 0 ? size > 5 : size == (round == 1 ? 1 : 5));
      before++;
      ATOMIC_ADD(regions, 1);
    }
    CHECK_EQ(after, ROUNDS * team + 6);

    THIRTY_SIX(DECLARE)
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 2)
      after = before THIRTY_SIX(ADD);
    CHECK_EQ(after, team + ROUNDS THIRTY_SIX(EXPECT));
  }
  CHECK_EQ(regions, TEAMS * ROUNDS);
  return finish();
}
