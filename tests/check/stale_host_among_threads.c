// The read follows a `nowait` kernel, or is made by other threads than the one that offloaded.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 4096 };

static void *sum(void *data) {
  long total = 0;
  for (int i = 0; i < N; i++)
    total += ((int *)data)[i]; // finding: stale-host
  return (void *)total;
}

static int *changed(void) {
  int *data = calloc(N, sizeof *data);
#pragma omp target teams distribute parallel for map(to : data[0 : N])
  for (int i = 0; i < N; i++)
    data[i] = 1;
  return data;
}

int main(void) {
  int *data = changed(), total = 0;
#pragma omp parallel for reduction(+ : total) num_threads(3)
  for (int i = 0; i < N; i++)
    total += data[i]; // finding: stale-host

  int late[8] = {0};
#pragma omp target map(to : late) nowait
  late[2] = 1;
#pragma omp taskwait
  total += late[2]; // finding: stale-host "`late`"

  pthread_t thread;
  pthread_create(&thread, NULL, sum, changed());
  pthread_join(thread, NULL);
  printf("%d\n", total);
}
