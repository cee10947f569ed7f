// Threads of several teams have the host add up messages that fill no, one and several packets.
// since: 22
// until: 22
#include "check.h"

unsigned long long __llvm_omp_host_call(void *function, void *data, size_t size)
#if ON_GPU
    ;
#else
{
  return 0; // for the host's copy of the kernels, which must link but never runs
}
#endif

static int calls;

static unsigned long long count_call(void *data) { return ++calls; }

// The first byte is the message's length.
static unsigned long long weighted_sum(void *data) {
  const unsigned char *message = data;
  unsigned long long sum = 1ull << 40;
  for (int i = 1; i < message[0]; ++i)
    sum += i * message[i];
  return sum;
}

int main(void) {
  const int lengths[] = {1, 55, 56, 57, 120, 121, 200};
  size_t count = (size_t)count_call, sum = (size_t)weighted_sum;
  unsigned long long first_count = 0;
#pragma omp target map(from : first_count)
  first_count = __llvm_omp_host_call((void *)count, NULL, 0);
  CHECK_EQ(first_count, 1);
  CHECK_EQ(calls, 1);

#pragma omp target teams distribute parallel for num_teams(3) thread_limit(40)
  for (int call = 0; call < 120; ++call) {
    unsigned char message[200] = {lengths[call % LENGTH(lengths)]};
    unsigned long long expected = 1ull << 40;
    for (int i = 1; i < message[0]; ++i)
      expected += i * (message[i] = call + i);
    CHECK_EQ(__llvm_omp_host_call((void *)sum, message, message[0]), expected);
  }
  return finish();
}
