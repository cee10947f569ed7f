// A lock, plain or nestable, orders nothing between teams either.
#include <omp.h>
int main(void) {
  int first = 0, second = 0;
  omp_lock_t lock;
  omp_nest_lock_t nestable;
#pragma omp target data map(alloc : lock, nestable)
  {
#pragma omp target map(lock, nestable)
    omp_init_lock(&lock), omp_init_nest_lock(&nestable);
#pragma omp target teams num_teams(3) map(lock, nestable, first, second)
    {
      omp_set_lock(&lock);
      first++; // finding: race "`first`" "only within one team"
      omp_unset_lock(&lock);
      omp_set_nest_lock(&nestable);
      second++; // finding: race "`second`" "only within one team"
      omp_unset_nest_lock(&nestable);
    }
  }
}
