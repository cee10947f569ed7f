// A thread may wait in any way for an event that its neighbour in the warp has yet to fulfil.
// upstream-fails: O0,O2,Lto Undefined reference to '__kmpc_task_allow_completion_event'
#include "check.h"

enum { THREADS = 12 };

#pragma omp begin declare target
static void fulfil(omp_event_handle_t event) { omp_fulfill_event(event); }
void (*volatile unseen)(omp_event_handle_t) = fulfil;
#pragma omp end declare target

int main(void) {
  omp_event_handle_t events[THREADS] = {0};
  int messages[THREADS] = {0};
#pragma omp target parallel num_threads(THREADS) map(events, messages)
  {
    int id = omp_get_thread_num();
#pragma omp taskgroup
    {
      omp_event_handle_t event;
#pragma omp task detach(event) depend(out : messages[id])
      {
      }
      __atomic_store_n(&events[id], event, __ATOMIC_RELEASE);
      // Each waits for the one above it, and then lets the one below it go.
      if (id == THREADS - 1) {
        omp_fulfill_event(event);
      } else if (id % 2) {
#pragma omp taskwait
      } else {
#pragma omp taskwait depend(in : messages[id])
      }
      if (id > 0) {
        messages[id - 1] = messages[id] + 1;
        while (!(event = __atomic_load_n(&events[id - 1], __ATOMIC_ACQUIRE))) {
        }
        if (id == 4)
          unseen(event);
        else
          omp_fulfill_event(event);
      }
    }
  }
  CHECK_EQ(messages[0], THREADS - 1);
  return finish();
}
