// An unwritten value is printed. On AMD the host formats it, out of the checker's sight.
// vendor: nvidia
#include <stdio.h>

int main(void) {
  int shown[1] = {1};
#pragma omp target map(alloc: shown)
  {
    int value = shown[0]; // finding: unwritten "shown" "printed"
    printf("%d\n", value);
  }
}
