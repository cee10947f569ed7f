extern "C" __global__ void twin(int steps, const double *__restrict__ in, double *__restrict__ out) {
  // Two pivots, used in turn, make one barrier a step enough.
  __shared__ double pivots[2];
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  double mine = in[cell];
  for (int step = 0; step < steps; step++) {
    if (threadIdx.x == step)
      pivots[step % 2] = mine++;
    __syncthreads();
    mine += mine < pivots[step % 2];
  }
  out[cell] = mine;
}
