// For AMD's cards, clang puts such a variable in writable memory.
// vendor: nvidia
// report: is to read-only memory
#include <omp.h>

#pragma omp begin declare target
int limits[2] = {1, 2};
#pragma omp allocate(limits) allocator(omp_const_mem_alloc)
int *volatile alias;
#pragma omp end declare target

int main(void) {
#pragma omp target
  {
    alias = limits;
    *alias = 3; // here
  }
}
