// The count keeps changing, so this is no deadlock.
// options: --timeout 4
// status: 124
// report: timeout
// report: thread 0: running
int main(void) {
  volatile long count[1] = {0};
#pragma omp target parallel num_threads(1) map(tofrom : count)
  while (count[0] >= 0) count[0]++; // here
}
