// A lock that the program builds from sequentially consistent atomics does hold between teams.
// flags: -fopenmp-version=52
// seed: none 1
int main(void) {
  long lock = 0, total = 0;
#pragma omp target teams num_teams(8) map(lock, total)
#pragma omp parallel num_threads(1)
  {
    while (!__sync_bool_compare_and_swap(&lock, 0, 1))
      ;
#pragma omp flush
    total++;
#pragma omp flush
#pragma omp atomic write
    lock = 0;
  }
  return total != 8;
}
