// Lanes of one warp reach an aligned barrier (`bar.sync`) at two different instructions, which PTX
// leaves undefined.
// vendor: nvidia
// report: threads of one warp wait at different barriers
// report: threads 1, 3, 5
// report: threads 0, 2, 4
#include <ompx.h>
#include <stdio.h>

#pragma omp declare target
__attribute__((noinline)) void before(int *cell) {
  *cell = 1;
  ompx_sync_block_acq_rel(); // here
}
__attribute__((noinline)) void after(int *cell) {
  ompx_sync_block_acq_rel(); // here
  *cell = 2;
}
#pragma omp end declare target

int main(void) {
  int cells[32];
#pragma omp target teams ompx_bare num_teams(1) thread_limit(32) map(from : cells)
  {
    int thread = ompx_thread_id(0);
    if (thread & 1)
      before(cells + thread);
    else
      after(cells + thread);
  }
  puts("not reported");
  return 1;
}
