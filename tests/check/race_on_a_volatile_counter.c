// `volatile` does not make an update atomic.
int main(void) {
  volatile int count = 0;
#pragma omp target parallel for num_threads(64) map(count)
  for (int i = 0; i < 256; i++)
    count++; // finding: race "`count`" "reduction(+: count)"
}
