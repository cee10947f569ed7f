// Each way to publish a value through a flag, within a team and between teams, also along a chain.
// vendor: nvidia
// seed: none 1 2 3
// flags: -fopenmp-version=52
#include <omp.h>
enum { LINKS = 6 };

#pragma omp begin declare target
static void pass_on(int me, int *values, int *flags) {
  for (int go = me == 0; !go;) {
    if (me % 3 == 0) {
#pragma omp atomic read acquire
      go = flags[me - 1];
    } else if (me % 3 == 1) {
#pragma omp atomic read seq_cst
      go = flags[me - 1];
    } else {
#pragma omp atomic read
      go = flags[me - 1];
#pragma omp flush
    }
  }
  values[me] = 1;
  for (int earlier = 0; earlier < me; earlier++)
    values[me] += values[earlier];
  if (me % 2) {
#pragma omp atomic write release
    flags[me] = 1;
  } else {
#pragma omp flush
#pragma omp atomic
    flags[me]++;
  }
}
#pragma omp end declare target

int main(void) {
  int values[2][LINKS] = {0}, flags[2][LINKS] = {0};
#pragma omp target parallel num_threads(LINKS) map(values, flags)
  pass_on(omp_get_thread_num(), values[0], flags[0]);
#pragma omp target teams num_teams(LINKS) map(values, flags)
#pragma omp parallel num_threads(1)
  pass_on(omp_get_team_num(), values[1], flags[1]);
  return values[0][LINKS - 1] != 32 || values[1][LINKS - 1] != 32;
}
