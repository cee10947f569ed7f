// A relaxed flag does not order the write and the read of the value.
#include <omp.h>
#include <stdio.h>
int main(void) {
  int value = 0, ready = 0, seen = 0;
#pragma omp target parallel num_threads(128) map(tofrom : value, ready, seen)
  if (omp_get_thread_num() == 64) {
    value = 7;
#pragma omp atomic write
    ready = 1;
  } else if (omp_get_thread_num() == 0 && omp_get_num_threads() > 64) {
    for (int go = 0; !go;) {
#pragma omp atomic read
      go = ready;
    }
    seen = value; // finding: race "`value`" "thread 64" "thread 0" "`release`" "`acquire`"
  }
  printf("%d\n", seen);
}
