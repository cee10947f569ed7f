#include "blocksum.h"

__shared__ float warp_sums[BLOCKSUM_MAX_WARPS];

__device__ float blocksum_warp(float value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(~0u, value, distance);
  return value;
}
