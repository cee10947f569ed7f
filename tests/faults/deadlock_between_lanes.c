// Thread 1 leaves its loop, but cannot go on before thread 0, in the same wave, has left it too.
// vendor: amd
// report: deadlock
// report: thread 0: looping
// report: masked off
// report: lockstep
#include <omp.h>

int main(void) {
  int turn[1] = {0};
#pragma omp target parallel num_threads(2) map(tofrom : turn)
  {
    int mine = 1 - omp_get_thread_num();
    while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != mine) {} // here
    __atomic_store_n(turn, mine + 1, __ATOMIC_RELEASE);
  }
}
