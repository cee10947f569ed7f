// The host address of an `indirect` function translates to its device address; others stay.
#include "check.h"

typedef int (*Function)(int);

int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
int negate(int x) { return -x; }
#pragma omp declare target to(twice, square, negate) indirect

#pragma omp declare target
#if ON_GPU
Function __llvm_omp_indirect_call_lookup(Function);
#else
#define __llvm_omp_indirect_call_lookup(function) function
#endif
#pragma omp end declare target

int main(void) {
  Function functions[] = {twice, square, negate};
  int results[3];
#pragma omp target map(to : functions) map(from : results)
  {
    for (int i = 0; i < 3; i++)
      results[i] = __llvm_omp_indirect_call_lookup(functions[i])(7);
    CHECK(__llvm_omp_indirect_call_lookup((Function)8) == (Function)8);
  }
  CHECK(results[0] == 14 && results[1] == 49 && results[2] == -7);
  return finish();
}
