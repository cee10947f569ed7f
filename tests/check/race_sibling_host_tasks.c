// Synchronous regions in sibling tasks, which one thread runs in turn. Both only say `in`.
int main(void) {
  int total = 0;
#pragma omp parallel num_threads(1)
#pragma omp single
  {
#pragma omp task depend(in : total)
#pragma omp target map(tofrom : total)
    total += 1; // finding: race "total" "depend"
#pragma omp task depend(in : total)
#pragma omp target map(tofrom : total)
    total += 2;
  }
}
