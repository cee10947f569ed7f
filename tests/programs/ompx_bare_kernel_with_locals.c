// In a bare kernel, each thread has its own copy of a callee's local: in a block of one dimension or
// two, and whatever an ordinary kernel with such locals has left in shared memory.
// flags: -fopenmp-extensions
// upstream: in a bare kernel, it takes locals from a stack that nothing has set up
// upstream-fails: O0 got 24, want 0
// upstream-finds: O2,Lto SharedMemorySmartStack` is read before
#include "check.h"
#include <ompx.h>

enum { SIDE = 8, THREADS = SIDE * SIDE };

#pragma omp begin declare target
int *volatile last_seen;

static void put(int *place, int value) {
  *place = value;
  last_seen = place;
}

static int through_local(int value) {
  int local;
  put(&local, value);
  return local;
}
#pragma omp end declare target

static void check_and_clear(int *out) {
  for (int i = 0; i < THREADS; i++) {
    CHECK_EQ(out[i], i);
    out[i] = -1;
  }
}

int main(void) {
  int out[THREADS];
#pragma omp target parallel for num_threads(THREADS) map(from : out)
  for (int i = 0; i < THREADS; i++)
    out[i] = through_local(i);
  check_and_clear(out);

#pragma omp target teams ompx_bare num_teams(1) thread_limit(THREADS) map(out)
  out[ompx_thread_id_x()] = through_local(ompx_thread_id_x());
  check_and_clear(out);

#if __clang_major__ >= 22
#pragma omp target teams ompx_bare num_teams(1) thread_limit(SIDE, SIDE) map(out)
  {
    int me = ompx_thread_id_y() * SIDE + ompx_thread_id_x();
    out[me] = through_local(me);
  }
  check_and_clear(out);
#endif
  return finish();
}
