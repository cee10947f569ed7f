// Checks that work alike in host and device code. End `main` with `return finish();`.
//
// A failed check only stores its line. Printing there would add opaque calls to each kernel, and
// those change which execution mode the optimiser gives it.
#pragma once
#include <omp.h>
#include <stdio.h>

#if defined(__NVPTX__) || defined(__AMDGPU__)
#define ON_GPU 1
#else
#define ON_GPU 0
#endif

struct failure {
  int line;
  long long got, want;
};

#pragma omp begin declare target
struct failure first_failure;
#pragma omp end declare target

#define CHECK_EQ(actual, expected)                                                                 \
  do {                                                                                             \
    long long got_ = (actual), want_ = (expected);                                                 \
    if (got_ != want_ && !first_failure.line) {                                                    \
      first_failure.line = __LINE__;                                                               \
      first_failure.got = got_;                                                                    \
      first_failure.want = want_;                                                                  \
    }                                                                                              \
  } while (0)

#define CHECK(condition) CHECK_EQ(!!(condition), 1)

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#define ATOMIC_ADD(variable, amount)                                                               \
  do {                                                                                             \
    PRAGMA(omp atomic) variable += (amount);                                                       \
  } while (0)

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

static int finish(void) {
  struct failure on_host = first_failure;
#pragma omp target update from(first_failure)
  struct failure found = first_failure.line ? first_failure : on_host;
  if (found.line)
    printf("line %d: got %lld, want %lld\n", found.line, found.got, found.want);
  else
    puts("ok");
  return found.line != 0;
}
