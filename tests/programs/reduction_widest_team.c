// A reduction spans a team of up to 1,024 threads.
#include "check.h"

int main(void) {
  const int sizes[] = {257, 512, 993, 1024};
  for (int k = 0; k < LENGTH(sizes); k++) {
    int members = 0, size = 0;
#pragma omp target parallel num_threads(sizes[k]) reduction(+ : members) reduction(max : size)
    {
      members++;
      size = omp_get_num_threads();
    }
    CHECK(size > 128);
    CHECK_EQ(members, size);
  }
  return finish();
}
