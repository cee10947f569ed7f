// In a large mapping that was clean, a wide change shows at once, and one element a little later.
#include <stdlib.h>

enum { N = 1 << 20, USED = 8192 };

int main(void) {
  double *wide = calloc(N, sizeof *wide), *narrow = calloc(N, sizeof *narrow), sum = 0;
#pragma omp target data map(to : wide[0 : N], narrow[0 : N])
  for (int step = 1; step <= 8; step++) {
    if (step == 5)
      narrow[100] = 1;
    if (step == 3)
      for (int i = 0; i < USED; i++)
        wide[i] = 1;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < USED; i++) {
      sum += wide[i];   // finding: stale-device "`wide[0:N]`" "49,152 times"
      sum += narrow[i]; // finding: stale-device "`narrow[0:N]`"
    }
  }
  return sum != 0;
}
