// report: trap
// report: block 2, thread 5
#include <omp.h>

int main(void) {
#pragma omp target teams num_teams(4) thread_limit(32)
#pragma omp parallel
  if (omp_get_team_num() == 2 && omp_get_thread_num() == 5)
    __builtin_trap(); // here
}
