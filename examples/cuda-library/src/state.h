#pragma once

// Defined in warp.cu. Sharing it between files takes relocatable device code.
extern __shared__ float warp_sums[BLOCKSUM_MAX_WARPS];
