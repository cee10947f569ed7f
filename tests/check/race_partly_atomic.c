// A counter is raised atomically and read plainly.
int main(void) {
  int count = 0, seen[64];
#pragma omp target parallel for num_threads(64) map(count) map(from : seen)
  for (int i = 0; i < 64; i++) {
#pragma omp atomic
    count++;
    seen[i] = count; // finding: race "`count`" "only one of the two is atomic"
  }
}
