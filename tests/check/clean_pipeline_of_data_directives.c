// Chunks go in, through a kernel and out, each in a chain of its own that is longer in all than
// the steps that can be told apart.
#include <assert.h>

enum { CHUNKS = 4, LENGTH = 16, ROUNDS = 80 };

int main(void) {
  static int data[CHUNKS][LENGTH];
  for (int round = 0; round < ROUNDS; round++)
    for (int c = 0; c < CHUNKS; c++) {
      int *chunk = data[c];
#pragma omp target enter data nowait map(alloc : chunk[0 : LENGTH]) depend(out : chunk[0])
#pragma omp target update nowait to(chunk[0 : LENGTH]) depend(inout : chunk[0])
#pragma omp target nowait depend(inout : chunk[0])
      for (int i = 0; i < LENGTH; i++)
        chunk[i]++;
#pragma omp target exit data nowait map(from : chunk[0 : LENGTH]) depend(inout : chunk[0])
    }
#pragma omp taskwait
  for (int c = 0; c < CHUNKS; c++)
    assert(data[c][LENGTH - 1] == ROUNDS);
}
