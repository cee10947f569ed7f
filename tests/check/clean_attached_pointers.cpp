// An attached pointer differs between the sides, through updates in both directions.
// no-notes
struct Row {
  int length, *values;
};

int main() {
  int values[8] = {1, 2}, sum = 0;
  Row row{2, values};
#pragma omp target enter data map(to : row)
#pragma omp target enter data map(to : row.values[0 : 8])
  for (int step = 0; step < 2; step++) {
#pragma omp target map(sum)
    sum += row.values[row.length - 1];
#pragma omp target update from(row)
#pragma omp target map(sum)
    sum += row.values[0];
    row.length = 1;
#pragma omp target update to(row)
  }
#pragma omp target exit data map(release : row.values[0 : 8])
#pragma omp target exit data map(delete : row)
  auto first = [&] { return values[0]; };
#pragma omp target data map(to : first, values)
#pragma omp target map(sum)
  sum += first();
  return sum != 6;
}
