// Recursive tasks return their results through shared locals, from one thread or from all.
// env: LIBOMPTARGET_STACK_SIZE=16384
#include "check.h"

#pragma omp declare target
static int fibonacci(int n) {
  if (n < 2)
    return n;
  int a, b;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n > 3)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}
#pragma omp end declare target

int main(void) {
  int alone = 0, together = 0;
#pragma omp target map(from : alone)
  alone = fibonacci(11);
#pragma omp target parallel num_threads(40) reduction(+ : together)
  together += fibonacci(omp_get_thread_num() % 8);
  CHECK_EQ(alone, 89);
  CHECK_EQ(together, 5 * (1 + 1 + 2 + 3 + 5 + 8 + 13));
  return finish();
}
