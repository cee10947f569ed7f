// Each iteration reads its neighbour's element. The lanes of one warp give the right answer here.
int main(void) {
  int a[17] = {0};
#pragma omp target parallel for num_threads(16) map(a)
  for (int i = 0; i < 16; i++)
    a[i] = a[i + 1] + 1; // finding: race "`a`" "two threads" "second array"
}
