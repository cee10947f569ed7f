// Arrays, complex numbers and a struct of several hundred bytes reduce across teams.
// flags: -latomic
#include "check.h"

enum { BINS = 9, WIDE = 50, N = 500 };

typedef struct {
  long cells[WIDE];
} Wide;

#pragma omp declare target
static void merge(Wide *into, const Wide *from) {
  for (int i = 0; i < WIDE; i++)
    into->cells[i] += from->cells[i];
}
#pragma omp end declare target
#pragma omp declare reduction(merge:Wide : merge(&omp_out, &omp_in)) initializer(omp_priv = {{0}})

int main(void) {
  int bins[BINS] = {0};
  double _Complex spiral = 0;
#pragma omp target teams distribute parallel for num_teams(6) thread_limit(40)                     \
    reduction(+ : bins, spiral)
  for (int i = 0; i < N; i++) {
    bins[i % BINS]++;
    spiral += __builtin_complex(1.0, (double)i);
  }
  for (int bin = 0; bin < BINS; bin++)
    CHECK_EQ(bins[bin], (N + BINS - 1 - bin) / BINS);
  CHECK(__real__ spiral == N && __imag__ spiral == N * (N - 1) / 2);

  Wide wide = {{0}};
#pragma omp target teams distribute parallel for num_teams(35) thread_limit(33)                    \
    reduction(merge : wide)
  for (int i = 0; i < N; i++)
    wide.cells[i % WIDE] += i / WIDE + 1;
  for (int i = 0; i < WIDE; i++)
    CHECK_EQ(wide.cells[i], 55);
  return finish();
}
