// The host fills in the next input while a deferred kernel has yet to read the last.
#include <stdatomic.h>

int main(void) {
  int input[32] = {0}, total[32] = {0};
  atomic_int is_prepared;
#pragma omp target data map(alloc : input) map(total)
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int step = 1; step < 4; step++) {
#pragma omp target update to(input)
    is_prepared = 0;
    // It holds the kernel back until the host's change has been made.
#pragma omp task depend(out : total) shared(is_prepared)
    while (!is_prepared) {
    }
#pragma omp target parallel for nowait depend(inout : total)
    for (int i = 0; i < 32; i++)
      total[i] += input[i];
    for (int i = 0; i < 32; i++)
      input[i] = step;
    is_prepared = 1;
#pragma omp taskwait
  }
  return total[0] != 3;
}
