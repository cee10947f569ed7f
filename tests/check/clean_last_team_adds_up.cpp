// The last team adds up what the others handed in, through each form of atomic update with an order.
// plugin: needed
// seed: none 1 2
// flags: -fopenmp-version=51
#include <atomic>
#include <omp.h>
enum { TEAMS = 4 };

// `arrive` counts its team, and says whether that was the last.
template <class Counter = int, class Arrive> static bool adds_up(Arrive arrive) {
  int parts[TEAMS], total = 0;
  Counter counters[1] = {};
#pragma omp target teams num_teams(TEAMS) map(alloc : parts) map(to : counters) map(total)
  {
    parts[omp_get_team_num()] = omp_get_team_num() + 1;
    if (arrive(counters[0]))
      for (int team = 0; team < TEAMS; team++)
        total += parts[team];
  }
  return total == 10;
}

int main() {
  bool is_right = adds_up([](int &count) {
    int before;
#pragma omp atomic capture acq_rel
    before = count++;
    return before == TEAMS - 1;
  });
  is_right &= adds_up([](int &count) {
    int before;
#pragma omp atomic capture seq_cst
    before = count++;
    return before == TEAMS - 1;
  });
  is_right &= adds_up([](int &count) {
    if (omp_get_team_num() % 2) {
#pragma omp atomic update release
      count++;
    } else {
#pragma omp atomic update seq_cst
      count++;
    }
    if (omp_get_team_num() < TEAMS - 1)
      return false;
    for (int seen = 0; seen < TEAMS;) {
#pragma omp atomic read acquire
      seen = count;
    }
    return true;
  });
  is_right &= adds_up(
      [](int &count) { return __atomic_add_fetch(&count, 1, __ATOMIC_SEQ_CST) == TEAMS; });
  is_right &= adds_up([](int &count) {
    bool is_last = __atomic_add_fetch(&count, 1, __ATOMIC_RELEASE) == TEAMS;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return is_last;
  });
  is_right &= adds_up([](int &count) {
    int before = 0;
    while (!__atomic_compare_exchange_n(&count, &before, before + 1, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED)) {
    }
    return before == TEAMS - 1;
  });
  is_right &= adds_up<std::atomic<int>>([](std::atomic<int> &count) { return ++count == TEAMS; });
  return !is_right;
}
