// In lockstep, the lanes of a warp take turns at the runtime's locks, so all may detach at once.
// upstream-fails: O0,O2,Lto Undefined reference to '__kmpc_task_allow_completion_event'
#include "check.h"

enum { THREADS = 40 };

int main(void) {
  int values[THREADS] = {0};
#pragma omp target parallel num_threads(THREADS) map(values)
  {
    int *mine = &values[omp_get_thread_num()];
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : *mine)
    *mine = 1;
#pragma omp task depend(inout : *mine)
    *mine *= 10;
    CHECK_EQ(*mine, 1);
    omp_fulfill_event(event);
#pragma omp taskwait
  }
  for (int i = 0; i < THREADS; i++)
    CHECK_EQ(values[i], 10);
  return finish();
}
