// The source is right, but clang makes a relaxed atomic of the one that hands the parts in.
// plugin: absent
// flags: -fopenmp-version=51
#include <omp.h>
enum { TEAMS = 4 };

int main(void) {
  int parts[TEAMS], count = 0, total = 0;
#pragma omp target teams num_teams(TEAMS) map(alloc : parts) map(to : count) map(total)
  {
    int before;
    parts[omp_get_team_num()] = omp_get_team_num() + 1; // finding: race "`parts"
#pragma omp atomic capture acq_rel
    before = count++;
    if (before == TEAMS - 1)
      for (int team = 0; team < TEAMS; team++)
        total += parts[team];
  }
  return total != 10;
}
