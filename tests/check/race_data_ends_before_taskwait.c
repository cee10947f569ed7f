// The end of `target data` copies back and unmaps what a deferred region uses.
#include <stdlib.h>

int main(void) {
  int *in = calloc(64, sizeof *in), *out = calloc(64, sizeof *out);
#pragma omp target data map(to : in[0 : 64]) map(from : out[0 : 64]) // finding: race "out[0:64]" "copied back" "taskwait"
  {
#pragma omp target nowait
    for (int i = 0; i < 64; i++)
      out[i] = in[i] + 1; // finding: race "in[0:64]" "unmapped"
  }
#pragma omp taskwait
}
