// Collapsed, triangular, tiled, strided and `loop` loops cover their spaces, with linear variables.
// flags: -Wno-pass-failed
#include "check.h"

enum { ROWS = 13, COLUMNS = 21 };

int main(void) {
  int runs[ROWS][COLUMNS] = {{0}}, rows = ROWS, stepped = 5;
#pragma omp target teams distribute parallel for simd collapse(2) map(tofrom : runs)
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < COLUMNS; c++)
      runs[r][c] += 1;

#pragma omp target teams loop collapse(2) map(tofrom : runs)
  for (int r = rows - 1; r >= 0; r--)
    for (int c = 0; c < COLUMNS; c += 2)
      runs[r][c] += 2;

#pragma omp target parallel num_threads(35) map(tofrom : runs, stepped)
  {
#pragma omp for collapse(2)
    for (int r = 0; r < rows; r++)
      for (int c = 0; c <= r; c++)
        runs[r][c] += 4;
#pragma omp for
#pragma omp tile sizes(4, 8)
    for (int r = 0; r < ROWS; r++)
      for (int c = 0; c < COLUMNS; c++)
        runs[r][c] += 8;
#pragma omp loop bind(parallel)
    for (int r = 0; r < rows; r++)
      runs[r][0] += 16;
#pragma omp for linear(stepped : 3) schedule(static, 2)
    for (int r = 0; r < rows; r++) {
      CHECK_EQ(stepped, 5 + 3 * r);
      stepped += 3;
    }
  }
  CHECK_EQ(stepped, 5 + 3 * ROWS);
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++)
      CHECK_EQ(runs[r][c], 1 + 2 * (c % 2 == 0) + 4 * (c <= r) + 8 + 16 * (c == 0));
  return finish();
}
