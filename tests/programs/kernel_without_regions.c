// A kernel with no parallel region runs once per team, and its idle threads leave.
#include "check.h"

enum { TEAMS = 6 };

int main(void) {
  int runs = 0, team_runs[TEAMS] = {0}, teams = 0;
#pragma omp target
  {}
#pragma omp target map(tofrom : runs)
  runs += omp_get_num_teams() + omp_get_team_num() + omp_get_thread_num();
  CHECK_EQ(runs, 1);

#pragma omp target teams num_teams(TEAMS) map(tofrom : team_runs, teams)
  {
    team_runs[omp_get_team_num()]++;
    if (omp_get_team_num() == 0)
      teams = omp_get_num_teams();
  }
  CHECK(teams >= 1);
  for (int t = 0; t < TEAMS; t++)
    CHECK_EQ(team_runs[t], t < teams);
  return finish();
}
