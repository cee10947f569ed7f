// The host library aborts, since an item with the `present` modifier is not mapped.
int main(void) {
  int mapped = 0, absent[4] = {0};
#pragma omp target enter data map(to : mapped)
#pragma omp target map(present, tofrom : mapped)
  mapped = 1;
#pragma omp target map(present, tofrom : mapped, absent) // finding: fault "`absent` must be `present`"
  absent[0] = mapped;
}
