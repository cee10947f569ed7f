// report on amd: past the end of the block's shared memory (LDS) of 128 bytes
// report on nvidia: past the end of the shared variable `tile` of 128 bytes
// report: thread 32
#include <omp.h>

#pragma omp begin declare target
[[clang::loader_uninitialized]] volatile int tile[32];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

int main(void) {
#pragma omp target parallel num_threads(33)
  tile[omp_get_thread_num()] = 1; // here
}
