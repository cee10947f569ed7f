// A task's private variables keep an alignment of 16, whatever was allocated before them.
#include "check.h"
#include <stdint.h>

typedef float Vector __attribute__((vector_size(16)));

int main(void) {
  int sum = 0;
#pragma omp target parallel num_threads(5) map(tofrom : sum)
  {
    Vector vector = {1, 2, 3, 4};
    char odd[3] = {10, 20, 30};
#pragma omp task firstprivate(odd)
#pragma omp task firstprivate(vector, odd)
    {
      volatile uintptr_t address = (uintptr_t)&vector;
      CHECK_EQ(address % 16, 0);
      ATOMIC_ADD(sum, (int)vector[3] + odd[2]);
    }
  }
  CHECK_EQ(sum, 5 * 34);
  return finish();
}
