// Regions that all write one variable, each ordered after the last in another way.
// flags: -fopenmp-version=51
#include <assert.h>
#include <omp.h>

int x, y;

static void add(void) {
#pragma omp target map(tofrom : x)
  x++;
}

static void add_later(void) {
#pragma omp target nowait map(tofrom : x) depend(inout : x)
  x++;
}

static void by_dependences(void) {
  add_later();
  add_later();
  for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(tofrom : x) depend(mutexinoutset : x)
    x++;
  }
#pragma omp task depend(in : x) depend(out : y)
  y = 1;
#pragma omp target nowait map(tofrom : x) depend(inoutset : y)
  x++;
#pragma omp target nowait map(tofrom : x) depend(out : omp_all_memory)
  x++;
  omp_depend_t object;
#pragma omp depobj(object) depend(inout : x)
#pragma omp target nowait map(tofrom : x) depend(depobj : object)
  x++;
#pragma omp target map(tofrom : x) depend(in : x)
  x++;
#pragma omp depobj(object) destroy
}

static void by_waits(void) {
  add_later();
#pragma omp taskwait
  add();
  add_later();
#pragma omp taskwait depend(in : x)
  add();
#pragma omp taskgroup
#pragma omp task
  add_later();
  add();
}

static void by_barriers(void) {
  int a = 1, b = 2, c = 3, d = 4, e = 5;
#pragma omp parallel num_threads(3)
  {
#pragma omp single
    add_later();
#pragma omp masked filter(1)
    add_later();
#pragma omp barrier
#pragma omp masked filter(2)
    if (a + 10 * b + 100 * c + 1000 * d + 10000 * e == 54321)
      add_later();
  }
  add();
#pragma omp parallel num_threads(1)
  if (a + 10 * b + 100 * c + 1000 * d == 4321)
    add_later();
  add();
}

int main(void) {
  by_dependences();
  by_waits();
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    by_dependences();
    by_waits();
#pragma omp task
    {
      by_dependences();
      by_waits();
    }
  }
  by_barriers();
  assert(x == 3 * (9 + 6) + 6);
}
