// Dynamic, guided and auto loops over every integer type run each iteration once, in whole chunks.
#include "check.h"

enum { MOST = 200 };

template <typename T> static void hand_out(T first, int trips, int threads, int chunk) {
  int runs[MOST] = {}, dynamic[MOST] = {}, guided[MOST] = {};
  T limit = first + trips;
  int last_dynamic = -1, last_guided = -1;
#pragma omp target parallel num_threads(threads)                                                   \
    map(tofrom : runs, dynamic, guided, last_dynamic, last_guided)
  {
#pragma omp for schedule(dynamic, chunk) lastprivate(last_dynamic)
    for (T i = first; i < limit; i++) {
      ATOMIC_ADD(runs[i - first], 1);
      dynamic[i - first] = omp_get_thread_num();
      last_dynamic = i - first;
    }
#pragma omp for schedule(guided, chunk) lastprivate(last_guided)
    for (T i = first; i < limit; i++) {
      ATOMIC_ADD(runs[i - first], 10);
      guided[i - first] = omp_get_thread_num();
      last_guided = i - first;
    }
    int previous = -1;
#pragma omp for schedule(monotonic : dynamic)
    for (T i = first; i < limit; i++) {
      ATOMIC_ADD(runs[i - first], 100);
      CHECK(int(i - first) > previous);
      previous = i - first;
    }
#pragma omp for schedule(auto)
    for (T i = limit; i > first; i--)
      ATOMIC_ADD(runs[i - 1 - first], 1000);
  }
  for (int i = 0; i < MOST; i++)
    CHECK_EQ(runs[i], i < trips ? 1111 : 0);
  for (int i = 0, start = 0; i < trips; i++) {
    CHECK_EQ(dynamic[i], dynamic[i - i % chunk]);
    if (guided[i] != guided[start]) {
      CHECK(i - start >= chunk);
      start = i;
    }
  }
  if (trips) {
    CHECK_EQ(last_dynamic, trips - 1);
    CHECK_EQ(last_guided, trips - 1);
  }
}

template <typename T> static void hand_out_between(T lowest, T highest) {
  const int shapes[][3] = {{0, 5, 1},    {1, 33, 1},  {31, 64, 3},          {100, 1, 9},
                           {199, 33, 1}, {200, 6, 5}, {120, 50, 2000000000}};
  for (auto [trips, threads, chunk] : shapes) {
    hand_out<T>(lowest, trips, threads, chunk);
    hand_out<T>(highest - trips, trips, threads, chunk);
  }
}

int main() {
  hand_out_between<int>(-__INT_MAX__, __INT_MAX__);
  hand_out_between<unsigned>(0, ~0u);
  hand_out_between<long>(-__LONG_MAX__, __LONG_MAX__);
  hand_out_between<unsigned long>(0, ~0ul);
  return finish();
}
