// Kernels that run at the same time have different %gridid, which the runtime uses to tell their
// tasks apart. So a taskwait in one kernel must not wait for the child of another.
// vendor: nvidia
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
int stage, bodies;
static void await(int wanted) {
  while (__atomic_load_n(&stage, __ATOMIC_RELAXED) != wanted) {
  }
}
#pragma omp end declare target

int main(void) {
#pragma omp target update to(stage)
#pragma omp parallel sections num_threads(2)
  {
#pragma omp section
#pragma omp target parallel num_threads(1)
    {
      omp_event_handle_t event;
#pragma omp task detach(event)
      bodies++;
      __atomic_store_n(&stage, 1, __ATOMIC_RELAXED);
      await(2);
      omp_fulfill_event(event);
    }
#pragma omp section
#pragma omp target parallel num_threads(1)
    {
      await(1);
#pragma omp taskwait // has no children
      __atomic_store_n(&stage, 2, __ATOMIC_RELAXED);
    }
  }
  puts("ok");
  return 0;
}
