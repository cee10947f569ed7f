// The host library aborts, since a section is larger than the one that is mapped already.
int main(void) {
  int field[100] = {0};
#pragma omp target enter data map(to : field[10 : 20])
#pragma omp target
  field[10] = 1;
#pragma omp target map(tofrom : field[0 : 100]) // finding: fault "`field[0:100]`" "`field[10:20]` was mapped here"
  field[0] = 1;
}
