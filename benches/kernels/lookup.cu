#define DEVICE __device__
#include "lookup.h"

extern "C" __global__ void twin(int n, const double *__restrict__ table, double *__restrict__ out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = look_up(table, i);
}
