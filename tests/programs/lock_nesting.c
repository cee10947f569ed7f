// A nest lock counts its holds, and belongs to a task rather than to a thread.
// upstream-fails: O0,O2,Lto Undefined reference to 'omp_destroy_nest_lock'
#include "check.h"

enum { THREADS = 36 };

int main(void) {
  int total = 0, refused = 0;
#pragma omp target map(tofrom : total, refused)
  {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    CHECK_EQ(omp_test_nest_lock(&lock), 1);
    omp_set_nest_lock(&lock);
    CHECK_EQ(omp_test_nest_lock(&lock), 3);
#pragma omp task shared(lock, refused)
    refused += omp_test_nest_lock(&lock) == 0;
#pragma omp taskwait
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
#pragma omp parallel num_threads(THREADS)
    if (omp_get_thread_num() > 0)
      ATOMIC_ADD(refused, omp_test_nest_lock(&lock) == 0);
    omp_unset_nest_lock(&lock);

#pragma omp parallel num_threads(THREADS)
    {
      omp_set_nest_lock(&lock);
      int before = total;
      CHECK_EQ(omp_test_nest_lock(&lock), 2);
      omp_unset_nest_lock(&lock);
      total = before + 1;
      omp_unset_nest_lock(&lock);
    }
    CHECK_EQ(omp_test_nest_lock(&lock), 1);
    omp_unset_nest_lock(&lock);
    omp_destroy_nest_lock(&lock);
  }
  CHECK_EQ(refused, THREADS);
  CHECK_EQ(total, THREADS);
  return finish();
}
