// In lockstep, a lane that waits for a lock which its own warp never gives up keeps that warp from
// going on. The kernel says so rather than hang.
// arch: sm_60
// stops: two lanes of one warp contend for a lock
#include "check.h"

int main(void) {
  omp_lock_t lock;
#pragma omp target parallel num_threads(2) map(alloc : lock)
  {
#pragma omp single
    {
      omp_init_lock(&lock);
      omp_set_lock(&lock);
    }
    if (omp_get_thread_num() == 1)
      omp_set_lock(&lock);
  }
  return finish();
}
