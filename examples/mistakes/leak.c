// No `target exit data` ends the mapping.
#include <stdio.h>

int main(void) {
  int table[256] = {7}, first;
#pragma omp target enter data map(to : table)
#pragma omp target map(from : first)
  first = table[0];
  printf("%d\n", first);
}
