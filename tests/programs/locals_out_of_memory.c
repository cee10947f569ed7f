// An escaping local that outgrows the heap stops the kernel with a message.
// env: LIBOMPTARGET_HEAP_SIZE=65536
// stops: out of memory
#include "check.h"

#pragma omp declare target
static int last_of(int length) {
  int cells[length];
#pragma omp parallel for
  for (int i = 0; i < length; i++)
    cells[i] = i;
  return cells[length - 1];
}
#pragma omp end declare target

int main(void) {
  int length = 1 << 20, last = 0;
#pragma omp target map(from : last)
  last = last_of(length);
  return finish();
}
