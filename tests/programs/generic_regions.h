// A generic-mode kernel with several parallel regions, for each way of running its workers.
#include "check.h"

enum { TEAMS = 3, WIDEST = 256 };

static void run_regions(int limit) {
  int visits[TEAMS][WIDEST] = {{0}}, sizes[TEAMS][3] = {{0}};
#pragma omp target teams distribute num_teams(TEAMS) thread_limit(limit) map(tofrom : visits, sizes)
  for (int t = 0; t < TEAMS; t++) {
    CHECK_EQ(omp_get_thread_num(), 0);
    CHECK_EQ(omp_get_num_threads(), 1);
    CHECK_EQ(omp_get_level(), 0);
    int token = 100 * t;
#ifdef STAY_GENERIC // flags for the optimiser do not reach the link
    __asm__ volatile("" ::: "memory");
#endif
    for (int round = 0; round < 3; round++) {
      token++;
#pragma omp parallel
      {
        CHECK_EQ(token, 100 * t + round + 1);
        visits[t][omp_get_thread_num()] += 1;
        if (omp_get_thread_num() == 0)
          sizes[t][0] = omp_get_num_threads();
      }
      // What the team wrote is visible as soon as the region ends.
      CHECK_EQ(visits[t][sizes[t][0] - 1] % 10, round + 1);
    }
#pragma omp parallel num_threads(5)
    {
      visits[t][omp_get_thread_num()] += 10;
#pragma omp barrier
#pragma omp single
      sizes[t][1] = omp_get_num_threads();
    }
#pragma omp parallel num_threads(33) firstprivate(token)
    {
      visits[t][omp_get_thread_num()] += token;
      if (omp_get_thread_num() == omp_get_num_threads() - 1)
        sizes[t][2] = omp_get_num_threads();
    }
    CHECK(!omp_in_parallel());
    if (ON_GPU && limit >= 64)
      CHECK(sizes[t][0] >= 64 && sizes[t][1] == 5 && sizes[t][2] == 33);
  }
  for (int t = 0; t < TEAMS; t++) {
    const int *size = sizes[t];
    for (int region = 0; region < 3; region++)
      CHECK(size[region] >= 1 && size[region] <= limit);
    for (int id = 0; id < WIDEST; id++)
      CHECK_EQ(visits[t][id],
               3 * (id < size[0]) + 10 * (id < size[1]) + (100 * t + 3) * (id < size[2]));
  }
}

static void run_regions_in_teams_of_every_size(void) {
  const int limits[] = {1, 2, 7, 31, 32, 33, 50, 64, 65, 97, 200};
  for (int i = 0; i < LENGTH(limits); i++)
    run_regions(limits[i]);
}
