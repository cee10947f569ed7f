// `critical` excludes within one team only, so the teams race on the total although it comes out right.
#include <stdio.h>
int main(void) {
  int total = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(32) map(tofrom : total)
  for (int i = 0; i < 256; i++) {
#pragma omp critical
    total += i; // finding: race "`total`" "two teams" "only within one team"
  }
  printf("%d\n", total);
}
