// The host reads results that ended with their mapping: on the stack, on the heap and in a global.
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, LARGE = 5000 };
int global[N];

int main(void) {
  int field[N] = {0};
#pragma omp target teams distribute parallel for map(to : field)
  for (int i = 0; i < N; i++)
    field[i] = i;
  printf("%d\n", field[5]); // finding: stale-host "`field`" "map(tofrom: field)" "map(to:)"

  int later[N] = {0}, wrong = 0;
#pragma omp target map(to : later)
  later[N - 1] = 1;
  for (int i = 0; i < 8; i++)
    printf("the C library shares the array's page, %d %f\n", i, i / 3.0);
  for (int i = 0; i < N; i++)
    wrong += later[i] != (i == N - 1); // finding: stale-host "`later`"

  double *heap = calloc(LARGE, sizeof *heap);
#pragma omp target enter data map(to : heap[0 : LARGE])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < LARGE; i++)
    heap[i] = i;
#pragma omp target exit data map(release : heap[0 : LARGE])
  heap[LARGE / 2] += 1; // finding: stale-host "`heap[0:LARGE]`" "its mapping ends here" "map(from:"

#pragma omp target map(alloc : global)
  global[7] = 7;
  printf("%d %d\n", wrong, global[7]); // finding: stale-host "map(from: global)"
  printf("%f\n", heap[LARGE / 2]);
}
