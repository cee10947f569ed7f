// The host resets a sum that stays on the device, so the next kernel adds to the old one.
int main(void) {
  int count = 0, sum = 0;
#pragma omp target data map(to : count, sum)
  for (int step = 0; step < 2; step++) {
    count = 0, sum = 0;
#pragma omp target teams distribute parallel for map(count)
    for (int i = 0; i < 100; i++)
#pragma omp atomic
      count++; // finding: stale-device "`count`" "last copied"
#pragma omp target parallel for reduction(+ : sum) // finding: stale-device "`sum`"
    for (int i = 0; i < 100; i++)
      sum += i;
#pragma omp target update from(count, sum)
  }
  return count != 200;
}
