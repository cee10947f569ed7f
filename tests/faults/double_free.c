// report: double free of the `malloc` block of 24 bytes
#include <stdlib.h>

int main(void) {
#pragma omp target
  {
    void *volatile block = malloc(24);
    free(block);
    free(block); // here
  }
}
