// `ordered` and doacross loops give each iteration to the thread that a plain static loop does.
// upstream-fails: O0,O2,Lto Undefined reference to '__kmpc_doacross_fini'
#include "check.h"

enum { THREADS = 70, N = 300 };

#pragma omp begin declare target
static void in_order(int *next, int i) {
#pragma omp ordered
  CHECK_EQ((*next)++, i);
}
void (*volatile unseen)(int *, int) = in_order;
#pragma omp end declare target

#define SAME_THREADS(loop, ...)                                                                    \
  PRAGMA(omp for schedule(__VA_ARGS__))                                                            \
  for (int i = 0; i < N; i++)                                                                      \
    owner[i] = omp_get_thread_num();                                                               \
  PRAGMA(omp for ordered schedule(__VA_ARGS__))                                                    \
  for (int i = 0; i < N; i++) {                                                                    \
    CHECK_EQ(omp_get_thread_num(), owner[i]);                                                      \
    in_order(&next[loop][0], i);                                                                   \
  }                                                                                                \
  PRAGMA(omp for ordered schedule(__VA_ARGS__))                                                    \
  for (int i = 0; i < N; i++) {                                                                    \
    CHECK_EQ(omp_get_thread_num(), owner[i]);                                                      \
    unseen(&next[loop][1], i);                                                                     \
  }                                                                                                \
  PRAGMA(omp for ordered(1) schedule(__VA_ARGS__))                                                 \
  for (int i = 0; i < N; i++) {                                                                    \
    CHECK_EQ(omp_get_thread_num(), owner[i]);                                                      \
    PRAGMA(omp ordered depend(sink : i - 1))                                                       \
    CHECK_EQ(next[loop][2]++, i);                                                                  \
    PRAGMA(omp ordered depend(source))                                                             \
  }

int main(void) {
  int owner[N], next[3][3] = {{0}};
#pragma omp target parallel num_threads(THREADS) map(alloc : owner) map(next)
  {
    SAME_THREADS(0, static)
    SAME_THREADS(1, static, 1)
    SAME_THREADS(2, static, 3)
  }
  for (int i = 0; i < 9; i++)
    CHECK_EQ(next[i / 3][i % 3], N);
  return finish();
}
