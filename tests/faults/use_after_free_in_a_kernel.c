// report: is a use after free of the `malloc` block of 24 bytes
#include <stdlib.h>

int main(void) {
#pragma omp target
  {
    volatile int *volatile block = malloc(24);
    free((void *)block);
    block[1] = 1; // here
  }
}
