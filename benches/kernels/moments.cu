#include <cub/block/block_reduce.cuh>

struct Moments {
  double sum, squares;
  int least, most;
};

struct Merge {
  __device__ Moments operator()(Moments a, Moments b) const {
    return {a.sum + b.sum, a.squares + b.squares, min(a.least, b.least), max(a.most, b.most)};
  }
};

extern "C" __global__ void __launch_bounds__(256)
    twin(int n, const double *__restrict__ x, Moments *total) {
  using Reduce = cub::BlockReduce<Moments, 256>;
  __shared__ Reduce::TempStorage storage;
  Moments mine = {0, 0, INT_MAX, INT_MIN};
#pragma unroll 1
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    mine = Merge()(mine, {x[i], x[i] * x[i], int(x[i]), int(x[i])});
  mine = Reduce(storage).Reduce(mine, Merge());
  if (threadIdx.x == 0) {
    atomicAdd(&total->sum, mine.sum);
    atomicAdd(&total->squares, mine.squares);
    atomicMin(&total->least, mine.least);
    atomicMax(&total->most, mine.most);
  }
}
