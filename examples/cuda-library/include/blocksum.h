// Sums over the threads of a warp or block. All of them must call; the first gets the result.
#pragma once

extern "C" {
__device__ float blocksum_warp(float value);
// The block must consist of whole warps.
__device__ float blocksum_block(float value);
}
