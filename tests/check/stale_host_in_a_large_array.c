// A kernel writes all of a large array but changes little. Only the changed elements are stale.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 200000, CHANGED = 123457 };

static void negate_one(int *data) {
#pragma omp target teams distribute parallel for map(to : data[0 : N])
  for (int i = 0; i < N; i++)
    data[i] *= i == CHANGED ? -1 : 1;
}

int main(void) {
  int *data = malloc(N * sizeof *data);
  volatile int *seen = data;
  long sum = 0;
  for (int i = 0; i < N; i++)
    data[i] = i;
#pragma omp target data map(to : data[0 : N])
  {
    negate_one(data);
    negate_one(data);
    for (int i = 0; i < N; i++)
      sum += seen[i];
    negate_one(data);
#pragma omp target update from(data[1000 : 10])
    sum += seen[1005] + write(open("/dev/null", O_WRONLY), data + 5000, 4);
    seen[CHANGED + 1] = 0;
    sum += seen[0] + seen[CHANGED - 1];
    sum += seen[CHANGED]; // finding: stale-host "still mapped"
  }
  negate_one(data);
  sum += seen[N - 1] + seen[CHANGED + 2];
  sum += seen[CHANGED]; // finding: stale-host "map(tofrom:"

#pragma omp target teams distribute parallel for map(to : data[0 : N]) nowait
  for (int i = 0; i < N; i++)
    data[i] = -1;
#pragma omp taskwait
  printf("%ld %d\n", sum, seen[N / 2]); // finding: stale-host
}
