// A thread's array and a team's are read beside the elements that were written.
// levels: O2 Lto
#include <omp.h>
#include <stdio.h>

int main(void) {
  int at[2] = {1, 2}, out[1];
#pragma omp target map(to: at) map(from: out)
  {
    int local[16];
    local[at[0]] = 1;
    out[0] = local[at[1]] + 1; // finding: unwritten "a local or private variable"
  }
#pragma omp target teams num_teams(1) map(to: at) map(from: out)
  {
    int team[16];
#pragma omp parallel num_threads(2)
    team[omp_get_thread_num()] = 1;
    out[0] = team[at[1]] + 1; // finding: unwritten "in each team"
  }
  printf("%d\n", out[0]);
}
