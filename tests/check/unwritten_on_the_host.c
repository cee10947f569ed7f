// The host uses elements that were copied back although nothing on the device wrote them.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 40
#define CASE __attribute__((noinline)) static void
volatile double sink;

CASE border_of_a_grid(void) {
  double *grid = calloc(N * N, sizeof *grid), sum = 0;
#pragma omp target teams distribute parallel for map(from : grid[0 : N * N])
  for (int row = 1; row < N - 1; row++)
    for (int column = 1; column < N - 1; column++)
      grid[row * N + column] = row;
  for (int i = 0; i < N * N; i++)
    sum += grid[i]; // finding: unwritten "the host reads" "`map(from:)`" "map(tofrom: grid[0:"
  sink = sum;
  free(grid);
}

CASE update_of_a_half(void) {
  int *counts = calloc(256, sizeof *counts), sum = 0;
#pragma omp target data map(alloc : counts[0 : 256])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 128; i++)
      counts[i] = i;
#pragma omp target update from(counts[0 : 256])
    for (int i = 0; i < 256; i++)
      sum += counts[i]; // finding: unwritten "`map(alloc:)`" "copied back here" "map(to: counts"
  }
  sink = sum;
  free(counts);
}

CASE some_entries(void) {
  float values[16] = {0};
#pragma omp target map(from : values)
  values[0] = values[1] = values[7] = 1;
  for (int i = 0; i < 16; i++) {
    float value = values[i];
    if (fabsf(value - 1) < 0.5f) // finding: unwritten "`values`" "byte 8 of its 64"
      sink = i;
  }
}

CASE joined_conditions(int errors) {
  static int widths[2];
#pragma omp target map(from : widths)
  widths[1] = 1;
  if (widths[0] != 32 && errors == 0) // finding: unwritten "`widths`"
    sink = 1;
}

CASE printed_scalar(int is_found) {
  int place = -1;
#pragma omp target map(from : place)
  if (is_found)
    place = 3;
  printf("%d\n", place); // finding: unwritten "map(tofrom: place)"
}

int main(int count, char **words) {
  border_of_a_grid();
  update_of_a_half();
  some_entries();
  joined_conditions(count - 1);
  printed_scalar(count > 5);
}
