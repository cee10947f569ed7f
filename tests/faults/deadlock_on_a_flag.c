// Nothing ever sets the flag.
// report: deadlock
// report: blocks 0-2, threads 0-63: looping
int main(void) {
  volatile int flag[1] = {0};
#pragma omp target teams num_teams(3) thread_limit(64) map(tofrom : flag)
#pragma omp parallel
  while (!flag[0]) {} // here
}
