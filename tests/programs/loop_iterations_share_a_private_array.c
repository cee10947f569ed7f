// Each iteration of a chunked `distribute` loop sees its team's array as the one before left it.
// plugin: needed
#include "check.h"

enum { N = 40 };

static volatile int unknown_zero;

static inline unsigned scatter(unsigned k) { return k * 2654435761u ^ k >> 3; }

int main(void) {
  unsigned table[3] = {4, 5, 6}, seen[N];
  int count = N + unknown_zero;
#pragma omp target teams distribute dist_schedule(static, 256) firstprivate(table) map(from : seen)
  for (int i = 0; i < count; i++) {
    unsigned k = i;
    table[k % 3] += k;
    seen[k] = table[scatter(k) % 3];
    table[k % 3] -= k;
  }
  for (unsigned k = 0; k < N; k++)
    CHECK_EQ(seen[k], table[scatter(k) % 3] + (scatter(k) % 3 == k % 3 ? k : 0));
  return finish();
}
