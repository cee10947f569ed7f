// The loop lacks `reduction(+ : sum)`.
#include <stdio.h>

int main(void) {
  int sum = 0;
#pragma omp target parallel for map(tofrom : sum)
  for (int i = 0; i < 1000; i++)
    sum += i;
  printf("%d\n", sum);
}
