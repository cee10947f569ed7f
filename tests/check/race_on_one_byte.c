// Two teams far apart write one byte of a large array, whose other bytes have one writer each.
#include <stdlib.h>
int main(void) {
  int n = 200000;
  char *marks = calloc(n, 1);
#pragma omp target teams distribute parallel for map(marks[0 : n])
  for (int i = 0; i < n; i++)
    marks[i == n - 2 ? 77 : i] = 1; // finding: race "`marks[0:n]`" "offset 77"
  free(marks);
}
