#include <cub/block/block_reduce.cuh>

extern "C" __global__ void __launch_bounds__(256)
    twin(int n, const double *__restrict__ a, const double *__restrict__ b, double *total) {
  using Reduce = cub::BlockReduce<double, 256>;
  __shared__ Reduce::TempStorage storage;
  double sum = 0;
#pragma unroll 1
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    sum += a[i] * b[i];
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}
