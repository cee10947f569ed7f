// A mapping ends with a copy into memory that has been freed.
#include <stdlib.h>

int main(void) {
  int *data = calloc(100, sizeof *data);
#pragma omp target enter data map(to : data[0 : 100])
#pragma omp target
  data[0] = 1;
  free(data);
#pragma omp target exit data map(from : data[0 : 100]) // finding: fault "has been freed"
}
