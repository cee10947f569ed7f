// A kernel with a nested region, to be compiled beside one that must not pay for it.
void sum_rows(const double *rows, double *sums, int count) {
#pragma omp target teams distribute parallel for is_device_ptr(rows, sums)
  for (int row = 0; row < count; row++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 8; i++)
      sum += rows[8 * row + i];
    sums[row] = sum;
  }
}
