// AMD's code does not show whether the writer released, but it shows that the reader does not acquire.
// vendor: amd
#include <omp.h>
int main(void) {
  int value = 0, ready = 0, seen = 0;
#pragma omp target teams num_teams(2) map(tofrom : value, ready, seen)
#pragma omp parallel num_threads(1)
  if (omp_get_team_num() == 1) {
    value = 7;
#pragma omp flush
#pragma omp atomic write
    ready = 1;
  } else {
    for (int go = 0; !go;) {
#pragma omp atomic read
      go = ready;
    }
    seen = value; // finding: race "`value`" "read it with `acquire`"
  }
}
