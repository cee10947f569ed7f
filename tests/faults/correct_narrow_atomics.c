// An atomic on a `char` or `short` works on the whole word around it, past the end of the mapping.
#include <stdio.h>

int main(void) {
  char count = 0, flags[5] = {0};
  short total = 0;
#pragma omp target teams distribute parallel for map(tofrom : count, flags, total)
  for (int i = 0; i < 100; i++) {
#pragma omp atomic
    count += 1;
#pragma omp atomic
    flags[i % 5] |= 1 << i % 7;
#pragma omp atomic
    total -= i;
  }
  puts(count == 100 && flags[4] == 127 && total == -4950 ? "ok" : "wrong");
}
