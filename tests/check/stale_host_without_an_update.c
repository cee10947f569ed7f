// The host reads data that is still mapped, or a `declare target` variable, without an update.
#include <stdio.h>

enum { N = 32 };
#pragma omp declare target
int counter;
#pragma omp end declare target

static void in_a_data_region(void) {
  int field[N] = {0};
#pragma omp target data map(tofrom : field)
  {
#pragma omp target map(tofrom : field)
    field[3] = field[20] = 1;
#pragma omp target update from(field[0 : 16])
    printf("%d\n", field[3]);
    printf("%d\n", field[20]); // finding: stale-host "target update from(field)" "always"
  }
  printf("%d\n", field[20]);
}

static void after_a_time_loop(void) {
  int state[N] = {0};
#pragma omp target enter data map(to : state)
  for (int step = 0; step < 100; step++) {
#pragma omp target
    state[1]++;
  }
#pragma omp target exit data map(delete : state)
  puts("done");
  printf("%d\n", state[1]); // finding: stale-host "`state`"
}

static void of_a_member(void) {
  struct {
    int kept, lost;
  } pair = {0, 0};
#pragma omp target map(tofrom : pair.kept) map(to : pair.lost)
  pair.kept = pair.lost = 1;
  printf("%d\n", pair.kept);
  printf("%d\n", pair.lost); // finding: stale-host "`pair.lost`"
}

int main(void) {
  in_a_data_region();
  after_a_time_loop();
  of_a_member();
#pragma omp target
  counter++;
  printf("%d\n", counter); // finding: stale-host "`counter`" "declare target"
}
