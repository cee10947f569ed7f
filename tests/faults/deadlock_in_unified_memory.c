// The host could write the flag, but it only waits for the kernel.
// report: deadlock
#pragma omp requires unified_shared_memory

int main(void) {
  volatile int flag[1] = {0};
#pragma omp target
  while (!flag[0]) {} // here
}
