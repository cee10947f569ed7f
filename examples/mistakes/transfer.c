// `table` never changes, yet each step sends it again.
#include <stdio.h>

int main(void) {
  int table[4096] = {1}, sum = 0;
  for (int step = 0; step < 10; step++) {
#pragma omp target map(to : table) map(tofrom : sum)
    sum += table[0];
  }
  printf("%d\n", sum);
}
