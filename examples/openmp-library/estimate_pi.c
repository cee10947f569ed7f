#include <noise.h>
#include <stdio.h>

int main(void) {
  const long darts = 20000;
  long hits = 0;
#pragma omp target teams distribute parallel for reduction(+ : hits)
  for (long dart = 0; dart < darts; dart++) {
    double x = noise_uniform(0, dart), y = noise_uniform(1, dart);
    hits += x * x + y * y < 1;
  }
  printf("pi is about %.1f\n", 4.0 * hits / darts);
}
