// Neither `malloc` nor `omp_target_alloc` clears memory.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int out[2], *blocks[1];
  int *raw = omp_target_alloc(16, omp_get_default_device());
#pragma omp target data map(alloc: blocks) map(from: out)
  {
#pragma omp target
    blocks[0] = malloc(16);
#pragma omp target is_device_ptr(raw)
    {
      out[0] = blocks[0][1] + 1; // finding: unwritten "`malloc` does not"
      out[1] = raw[1] + 1;       // finding: unwritten "omp_target_memcpy"
      free(blocks[0]);
    }
  }
  omp_target_free(raw, omp_get_default_device());
  printf("%d\n", out[0]);
}
