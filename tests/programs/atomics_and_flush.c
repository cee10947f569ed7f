// Atomics of each form lose no update, and a flush or an ordering clause publishes a message.
#include "check.h"

enum { THREADS = 70 };

int main(void) {
  int tickets = 0, taken[THREADS] = {0}, highest = 0, message[2] = {0}, flags[2] = {0}, received = 0;
  double sum = 0;
#pragma omp target parallel num_threads(THREADS)                                                   \
    map(tofrom : tickets, taken, highest, sum, message, flags, received)
  {
    int id = omp_get_thread_num(), ticket, seen = 0;
#pragma omp atomic capture
    ticket = tickets++;
    taken[ticket]++;
#pragma omp atomic update seq_cst
    sum += 0.5;
#pragma omp atomic compare
    highest = highest < id ? id : highest;

    if (id == THREADS - 1) {
      message[0] = 20;
#pragma omp flush
#pragma omp atomic write
      flags[0] = 1;
      message[1] = 22;
#if __clang_major__ > 19
#pragma omp atomic write release
#else // which cannot compile that for NVIDIA
#pragma omp flush release
#pragma omp atomic write
#endif
      flags[1] = 1;
    } else if (id == 0) {
      while (seen < 2) {
        int flag;
#pragma omp atomic read
        flag = flags[seen];
#pragma omp flush acquire
        if (flag)
          received += message[seen++];
      }
    }
  }
  for (int ticket = 0; ticket < THREADS; ticket++)
    CHECK_EQ(taken[ticket], 1);
  CHECK(sum == THREADS / 2.0);
  CHECK_EQ(highest, THREADS - 1);
  CHECK_EQ(received, 42);
  return finish();
}
