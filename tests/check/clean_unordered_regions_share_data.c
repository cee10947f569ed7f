// Unordered regions that only read the same data, touch disjoint parts of it, or use atomics.
#include <assert.h>
#include <unistd.h>

#pragma omp declare target
int scale = 3;
#pragma omp end declare target

int table[64], parts[64], count;

static void fill(int part) {
#pragma omp target nowait map(tofrom : parts[16 * part : 16])
  for (int i = 16 * part; i < 16 * part + 16; i++)
    parts[i] = table[i] + scale;
}

static void interleave(int part) {
#pragma omp target nowait map(tofrom : count)
  for (int i = part; i < 64; i += 4) {
    parts[i] += table[i] + 1;
#pragma omp atomic
    count++;
  }
}

static void scribble(void) {
#pragma omp target nowait firstprivate(table)
  for (int i = 1; i < 64; i++)
    ((volatile int *)table)[i] = table[i - 1] + 1;
}

int main(void) {
  for (int part = 0; part < 4; part++) {
    fill(part);
    scribble();
    usleep(10000 * part);
  }
#pragma omp taskwait
#pragma omp target data map(tofrom : parts, count)
  {
    for (int part = 0; part < 4; part++)
      interleave(part);
    // This neither begins nor ends the mapping.
#pragma omp target data map(tofrom : parts)
    usleep(10000);
#pragma omp taskwait
  }
  for (int threads = 1; threads <= 2; threads++) {
#pragma omp parallel num_threads(threads)
#pragma omp single
    for (int part = 0; part < 4; part++) {
      int *shared = table, *own = parts + 16 * part;
#pragma omp task
#pragma omp target data map(to : shared[0 : 64]) map(tofrom : own[0 : 16])
#pragma omp target
      for (int i = 0; i < 16; i++)
        own[i] += shared[i] + 1;
    }
  }
  assert(count == 64);
  for (int i = 0; i < 64; i++)
    assert(parts[i] == 6);
}
