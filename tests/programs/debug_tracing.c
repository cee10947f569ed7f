// The debug runtime traces on request, and its assertions hold for a correct program.
// runtime: debug
// flags: -fopenmp-target-debug=3
// env: LIBOMPTARGET_DEVICE_RTL_DEBUG=3
// mentions: parallel
#include "check.h"

int main(void) {
  int members = 0;
#pragma omp target parallel num_threads(2) reduction(+ : members)
  members++;
  CHECK_EQ(members, 2);
  return finish();
}
