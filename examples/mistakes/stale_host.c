// Nothing copies the kernel's results back.
#include <stdio.h>

int main(void) {
  int field[64] = {0};
#pragma omp target teams distribute parallel for map(to : field)
  for (int i = 0; i < 64; i++)
    field[i] += i;
  printf("%d\n", field[5]);
}
