// Every construct that may bind to the initial task works there, in a team of one.
#include "check.h"

enum { N = 30 };

#pragma omp declare target
int sum, last;

static void add_up(void) {
  int *total = &sum;
#pragma omp for schedule(dynamic, 4) reduction(+ : total[0])
  for (int i = 0; i < N; i++) {
    total[0] += i;
    last = i;
  }
}
#pragma omp end declare target

int main(void) {
  int order = 0, entered = 0;
#pragma omp target map(tofrom : order, entered) map(always, from : sum, last)
  {
    add_up();
#pragma omp for schedule(guided) ordered
    for (int i = 0; i < N; i++) {
#pragma omp ordered
      CHECK_EQ(order++, i);
    }
#pragma omp sections
    {
      entered += 1;
#pragma omp section
      entered += 2;
    }
#pragma omp critical
    entered += 4;
#pragma omp masked filter(0)
    entered += 8;
#pragma omp masked filter(1)
    entered += 1000;
#pragma omp task shared(entered)
    entered += 16;
#pragma omp barrier
  }
  CHECK_EQ(sum, N * (N - 1) / 2);
  CHECK_EQ(last, N - 1);
  CHECK_EQ(order, N);
  CHECK_EQ(entered, 31);
  return finish();
}
