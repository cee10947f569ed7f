// Memory that was never written may be read and copied, as the padding of a structure is.
#include <omp.h>
#include <stdio.h>

#pragma omp begin declare target
[[clang::loader_uninitialized]] volatile int tile[64];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

int main(void) {
  int fresh[64], copies[64], sum = 0;
#pragma omp target parallel for map(alloc : fresh) map(from : copies) reduction(+ : sum)
  for (int i = 0; i < 64; i++) {
    copies[i] = tile[i] ^ fresh[63 - i];
    sum += !omp_is_initial_device();
  }
  puts(sum == 64 ? "ok" : "wrong");
}
