// Constructors and destructors of globals run on the device, outside any kernel's set-up, and may
// use the API there.
// prints: destroyed after 1 kernel
// upstream: in a constructor, it reads team state that nothing has set
// since: 22
// upstream-fails: O0 through an uninitialised pointer
// upstream-fails: O2 out of bounds
// upstream-fails: Lto through a null pointer
#include "check.h"
#include <stdlib.h>

#pragma omp declare target
struct Table {
  int *squares, identity, kernels = 0;
  omp_lock_t lock;

  Table() : squares((int *)malloc(8 * sizeof(int))) {
    for (int i = 0; i < 8; i++)
      squares[i] = i * i;
    identity = 1000 * omp_get_num_threads() + 100 * omp_get_thread_num() + 10 * omp_get_level() +
               omp_get_team_num();
    omp_init_lock(&lock);
  }

  ~Table() {
    if (kernels)
      printf("destroyed after %d kernel\n", kernels);
    free(squares);
  }
} table;
#pragma omp end declare target

int main() {
  int sum = 0, identity = 0;
#pragma omp target map(tofrom : sum, identity)
  {
    table.kernels++;
    identity = table.identity;
#pragma omp parallel for num_threads(8)
    for (int i = 0; i < 8; i++) {
      omp_set_lock(&table.lock);
      sum += table.squares[i];
      omp_unset_lock(&table.lock);
    }
  }
  CHECK_EQ(sum, 140);
  CHECK_EQ(identity, 1000);
  return finish();
}
