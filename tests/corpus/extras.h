// A kernel that uses what a plain loop does not. It is compiled beside one, and never launched.
#include <omp.h>

void kernel_with_extras(int n) {
  int sum = 0;
#pragma omp target parallel map(tofrom : sum)
  {
    omp_event_handle_t event;
    omp_nest_lock_t lock;
    int own;
    omp_init_nest_lock(&lock);
    omp_set_nest_lock(&lock);
    omp_set_schedule(omp_sched_dynamic, n);
    omp_set_default_allocator(omp_init_allocator(omp_default_mem_space, 0, 0));
#pragma omp single copyprivate(own)
    own = omp_in_final() + !omp_calloc(n, 1, omp_null_allocator);
#pragma omp for ordered schedule(runtime)
    for (int i = 0; i < n; i++) {
#pragma omp ordered
      sum += own;
    }
#pragma omp for ordered(1)
    for (int i = 0; i < n; i++) {
#pragma omp ordered depend(sink : i - 1)
#pragma omp ordered depend(source)
    }
#pragma omp taskloop reduction(+ : own)
    for (int i = 0; i < n; i++)
      own += i;
#pragma omp task detach(event) depend(out : own)
    omp_fulfill_event(event);
  }
}
