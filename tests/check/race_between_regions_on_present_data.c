// Two deferred regions, and an `update`, use data that stays present, with nothing to order them.
int main(void) {
  int field[64] = {0}, other[64] = {0}, last = 0;
#pragma omp target data map(to : field, other)
  {
#pragma omp target nowait
    for (int i = 0; i < 64; i++)
      field[i] = i; // finding: race "field" "depend"
#pragma omp target nowait map(from : last)
    last = field[63];
#pragma omp target nowait
    other[5] = 1; // finding: race "other" "taskwait"
#pragma omp target update from(other)
#pragma omp taskwait
  }
}
