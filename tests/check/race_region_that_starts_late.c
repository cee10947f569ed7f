// A deferred region is held back, and so runs after a synchronous one that comes later.
#include <unistd.h>

int main(void) {
  int count = 0, gate = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : gate)
    usleep(300000);
#pragma omp target nowait map(tofrom : count) depend(in : gate)
    count = 5; // finding: race "count"
#pragma omp target map(tofrom : count)
    count *= 2;
  }
}
