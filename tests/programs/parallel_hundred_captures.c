// A region may capture a hundred variables, in a team and nested.
// upstream: it stops at 64 captured variables
#include "captures.h"
#include "check.h"

#define NAMES_98(each)                                                                             \
  TIMES_16(each, u, 0) TIMES_16(each, v, 16) TIMES_16(each, w, 32) TIMES_16(each, x, 48)           \
  TIMES_16(each, y, 64) TIMES_16(each, z, 80) each(u, 96) each(v, 97)

int main(void) {
  int regions = 0, seed = 7;
#pragma omp target map(tofrom : regions)
  REGION_CAPTURING(NAMES_98)

#pragma omp target parallel num_threads(3) map(tofrom : regions)
  {
    NAMES_98(DECLARE)
#pragma omp parallel num_threads(1)
    if (seed NAMES_98(MATCH))
      ATOMIC_ADD(regions, 1);
  }
  CHECK_EQ(regions, 4);
  return finish();
}
