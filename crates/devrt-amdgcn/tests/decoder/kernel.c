// A little of all that a code object can hold, with no library.

int table[4] = {1, 2, 3, 4};
int *third = &table[2];
int zeros[100];
static int __attribute__((address_space(3), loader_uninitialized)) scratch[64];

static inline __attribute__((always_inline)) int inner(int x) {
  return table[x & 3] * x;
}

static inline __attribute__((always_inline)) int outer(int x) {
  int sum = inner(x);
  return sum + inner(sum + 1);
}

// The linker drops this, and leaves its lines at address 0.
#ifndef NOTHING_TO_DROP
__attribute__((visibility("hidden"))) int unused(int x) {
#pragma unroll
  for (int i = 0; i < 300; i++)
    x = outer(x);
  return x;
}
#endif

static __attribute__((noinline)) double called(double x) { return 1 / x; }

__attribute__((amdgpu_kernel)) void kernel(double *out, int n) {
  int id = __builtin_amdgcn_workitem_id_x();
  scratch[id] = outer(n + id);
  __builtin_amdgcn_s_barrier();
  out[id] = called(scratch[63 - id] + *third + zeros[n]);
}
