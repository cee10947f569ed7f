// In CUDA mode, variables stay on the stack even if their address escapes.
// On AMD's cards the address means each thread's own stack.
// vendor: nvidia
// flags: -Xclang -fopenmp-cuda-mode
// report: another thread's stack, that of thread 0
// report: thread 1
#include <omp.h>

int main(void) {
  volatile int *volatile published;
#pragma omp target parallel num_threads(2) map(alloc : published)
  {
    volatile int mine = 1;
    if (omp_get_thread_num() == 0)
      published = &mine;
#pragma omp barrier
    if (omp_get_thread_num() == 1)
      *published = 2; // here
#pragma omp barrier
  }
}
