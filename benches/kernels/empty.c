// A kernel that does nothing: the price of entering and leaving.
#include "bench.h"

static void prepare(void) {}

static void launch(void) {
#ifdef CUBIN
  launch_twin(1, 1, NULL);
#else
#pragma omp target
  {}
#endif
}

// It has no result; that it ran is shown by its entry in the statistics.
static int is_right(void) { return 1; }
