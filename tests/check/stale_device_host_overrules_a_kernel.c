// The host replaces what a kernel has computed, and expects `map(to:)` to send it.
int main(void) {
  int speed[64] = {0}, sum = 0;
#pragma omp target data map(to : speed)
  {
    // A kernel replaces this change, so nothing is stale.
    speed[0] = 3;
#pragma omp target parallel for
    for (int i = 0; i < 64; i++)
      speed[i] = 1;
#pragma omp target map(to : speed) map(sum)
    sum += speed[0];
    for (int i = 0; i < 64; i++)
      speed[i] = 7;
    // This directive asks for no copy, so the two sides may be in separate use.
#pragma omp target map(sum)
    sum += speed[1];
#pragma omp target map(to : speed) map(sum)
    sum += speed[2]; // finding: stale-device "map(always, to: speed)"
  }
  return sum != 3;
}
