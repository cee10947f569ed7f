// A synchronous region does not wait for a deferred one, nor does a host's parallel region.
#include <unistd.h>

int main(void) {
  int count = 0;
#pragma omp target nowait map(tofrom : count) depend(out : count)
  count = 5; // finding: race "count"
#pragma omp parallel num_threads(2)
  usleep(1);
#pragma omp target map(tofrom : count)
  count *= 2;
#pragma omp taskwait
}
