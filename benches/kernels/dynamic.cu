extern "C" __global__ void twin(int per_block, const double *__restrict__ in,
                                double *__restrict__ out) {
  __shared__ int next;
  if (threadIdx.x == 0)
    next = 0;
  __syncthreads();
  for (;;) {
    // One atomic claims an iteration for each lane of the warp.
    int lane = threadIdx.x % 32, first = lane == 0 ? atomicAdd(&next, 32) : 0;
    first = __shfl_sync(~0u, first, 0);
    if (first >= per_block)
      return;
    int i = blockIdx.x * per_block + first + lane;
    double sum = 0;
    for (double left = in[i]; left > 0; left--)
      sum += left;
    out[i] = sum;
  }
}
