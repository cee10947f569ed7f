// report: not the address of a device function
static int answer(void) { return 42; }

int main(void) {
  struct {
    int (*function)(void);
    int result;
  } job = {answer};
#pragma omp target map(tofrom : job)
  job.result = job.function(); // here
}
