// Threads wait for other lanes, for later teams, for a later kernel, and for a host that sleeps for
// longer than it takes to find a deadlock. On AMD's cards lanes cannot, and LLVM's host library
// makes the later kernel wait for a lock that is held until the earlier one ends.
// vendor: nvidia
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#pragma omp begin declare target
static void await(int *flag, int wanted) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != wanted) {}
}

static void post(int *flag, int value) { __atomic_store_n(flag, value, __ATOMIC_RELEASE); }
#pragma omp end declare target

// Every thread of the grid goes in turn, the last one first.
static int relay(void) {
  int turn[1] = {0};
#pragma omp target teams num_teams(6) thread_limit(40) map(tofrom : turn)
#pragma omp parallel
  {
    int threads = omp_get_num_threads();
    int mine = 6 * threads - 1 - (omp_get_team_num() * threads + omp_get_thread_num());
    await(turn, mine);
    post(turn, mine + 1);
  }
  return turn[0] >= 6 * 32;
}

static int handshake(void) {
  int stage[1] = {0};
#pragma omp target data map(tofrom : stage)
#pragma omp parallel sections num_threads(2)
  {
#pragma omp target
    {
      await(stage, 2);
      post(stage, 3);
    }
#pragma omp section
    {
      sleep(3);
      stage[0] = 1;
#pragma omp target update to(stage)
#pragma omp target
      post(stage, stage[0] + 1);
    }
  }
  return stage[0] == 3;
}

int main(void) { puts(relay() && handshake() ? "ok" : "wrong"); }
