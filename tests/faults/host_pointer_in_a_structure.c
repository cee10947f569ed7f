// report: host pointer
// report: `map` clause
#include <stdlib.h>

int main(void) {
  struct {
    int *data;
  } list = {calloc(64, sizeof(int))};
#pragma omp target parallel for map(to : list)
  for (int i = 0; i < 64; i++)
    list.data[i] = i; // here
}
