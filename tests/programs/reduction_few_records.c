// A teams reduction stays inside a buffer of only three records.
// flags: -fopenmp-cuda-teams-reduction-recs-num=3
#include "team_totals.h"

int main(void) {
  const int team_counts[] = {1, 2, 3, 4, 7, 100};
  for (int i = 0; i < LENGTH(team_counts); i++)
    reduce_over(team_counts[i], 40);
  return finish();
}
