// Critical sections of different names do not exclude each other.
#include <omp.h>
int main(void) {
  int total = 0;
#pragma omp target parallel num_threads(128) map(total)
  if (omp_get_thread_num() < 64) {
#pragma omp critical(first)
    total += 1;
  } else {
#pragma omp critical(second)
    total += 2; // finding: race "`total`"
  }
}
