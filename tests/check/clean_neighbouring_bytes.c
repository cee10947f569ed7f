// Threads write neighbouring bytes and members, and atomics that the card lacks are made from loops
// on whole words, beside bytes that others write plainly.
// flags: -fopenmp-version=52
struct __attribute__((aligned(4))) cell { char plain, counted; short wide; };
int main(void) {
  char bytes[1000];
  struct cell cells[250] = {0};
  float product = 1;
  double largest = 0;
#pragma omp target teams distribute parallel for map(from : bytes) map(cells, product, largest)
  for (int i = 0; i < 1000; i++) {
    bytes[i] = i;
    if (i % 4 == 0)
      cells[i / 4].plain = 1;
#pragma omp atomic
    cells[i / 4].counted++;
#pragma omp atomic
    cells[i / 4].wide |= 1 << i % 4;
#pragma omp atomic
    product *= i == 9 ? 2.0f : 1.0f;
#pragma omp atomic compare
    if (largest < (double)i) { largest = (double)i; }
  }
  return cells[7].counted != 4 || cells[7].wide != 15 || product != 2 || largest != 999;
}
