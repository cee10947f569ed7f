// report: stack overflow
// report: LIBOMPTARGET_STACK_SIZE
static unsigned descend(unsigned depth, volatile int *floor) {
  return *floor ? depth : descend(depth + 1, floor) % 7 + depth; // here
}

int main(void) {
  int floor[1] = {0};
#pragma omp target map(tofrom : floor)
  floor[0] = descend(0, floor); // here
}
