#include "blocksum.h"
#include "state.h"

__device__ float blocksum_block(float value) {
  const unsigned warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  value = blocksum_warp(value);
  if (lane == 0)
    warp_sums[warp] = value;
  __syncthreads();
  value = lane < blockDim.x / warpSize ? warp_sums[lane] : 0;
  // Nobody may start the next sum before all have read this one.
  __syncthreads();
  return blocksum_warp(value);
}
