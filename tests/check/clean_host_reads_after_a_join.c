// The host works beside a deferred region, and reads its results only in code that follows it.
#include <assert.h>
#include <stdio.h>

static void compute(void) {
  struct {
    int in[8], out[8];
  } data = {{1, 2, 3}};
  int beside = 0, seen = 0;
#pragma omp target nowait map(tofrom : data) depend(out : data)
  data.out[2] = data.in[2] + 1;
  for (volatile int i = 0; i < 1000; i++)
    beside += i;
  assert(puts("waiting") > 0 && fflush(stdout) == 0);
#pragma omp task depend(in : data) shared(data, seen)
  seen = data.out[2];
#pragma omp target nowait map(tofrom : data) depend(inout : data)
  data.out[3] = 7;
#pragma omp taskwait
  assert(seen == 4 && data.out[3] == 7 && beside == 499500);
}

int main(void) {
  compute();
#pragma omp parallel num_threads(3)
  compute();

  // The host library combines the results before the group has ended.
  int sum = 1;
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp target nowait in_reduction(+ : sum)
  sum += 2;
  assert(sum == 3);

  int results[3] = {0};
#pragma omp parallel num_threads(3)
  {
#pragma omp for
    for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(from : results[i : 1])
      results[i] = i + 1;
    }
    assert(results[0] + results[1] + results[2] == 6);
  }
}
