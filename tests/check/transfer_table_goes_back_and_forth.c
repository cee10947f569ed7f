// `table` goes to the device and back a hundred times, and never changes.
// no-notes
int main(void) {
  int table[100] = {1}, sum = 0;
  for (int step = 0; step < 100; step++) {
#pragma omp target map(to : table) map(sum) // finding: transfer "`table`" "target data" "99 times" "39,600 bytes"
    sum += table[0];
  }
  int constant[100] = {2};
#pragma omp target map(constant, sum) // finding: transfer "`constant` is copied back" "400 bytes"
  sum += constant[0];
  return sum != 102;
}
