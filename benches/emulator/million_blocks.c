#include "timing.h"

enum { TEAMS = (int)(SCALE * 1e6), THREADS = 64 };

static int count_teams(void) {
  int teams = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS) \
    map(tofrom : teams)
  for (int i = 0; i < TEAMS * THREADS; i++)
    if (i % THREADS == 0) {
#pragma omp atomic
      teams++;
    }
  return teams;
}

int main(void) {
  int is_right = 1;
  TIME(is_right &= count_teams() == TEAMS);
  return report(is_right, sizeof(int));
}
