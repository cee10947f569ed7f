#include <cub/block/block_reduce.cuh>

extern "C" __global__ void __launch_bounds__(128)
    twin(int columns, const double *__restrict__ matrix, const double *__restrict__ x,
         double *__restrict__ y) {
  using Reduce = cub::BlockReduce<double, 128>;
  __shared__ Reduce::TempStorage storage;
  double sum = 0;
#pragma unroll 1
  for (int column = threadIdx.x; column < columns; column += 128)
    sum += matrix[blockIdx.x * columns + column] * x[column];
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0)
    y[blockIdx.x] = sum;
}
