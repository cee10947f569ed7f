extern "C" __global__ void twin() {}
