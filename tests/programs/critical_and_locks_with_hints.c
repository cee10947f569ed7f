// A hint changes nothing about mutual exclusion.
// upstream-fails: O0,O2,Lto Undefined reference to '__kmpc_critical_with_hint'
#include "check.h"

enum { THREADS = 41 };

int main(void) {
  int counts[3] = {0};
#pragma omp target map(tofrom : counts)
  {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock_with_hint(&lock, omp_sync_hint_contended);
    omp_init_nest_lock_with_hint(&nest, omp_sync_hint_speculative);
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp critical(hinted) hint(omp_sync_hint_uncontended)
      counts[0]++;
      omp_set_lock(&lock);
      counts[1]++;
      omp_unset_lock(&lock);
      omp_set_nest_lock(&nest);
      counts[2]++;
      omp_unset_nest_lock(&nest);
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
  }
  for (int i = 0; i < LENGTH(counts); i++)
    CHECK_EQ(counts[i], THREADS);
  return finish();
}
