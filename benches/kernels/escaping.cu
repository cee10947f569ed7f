__device__ __noinline__ void gather(double *window, const double *from) {
  for (int k = 0; k < 3; k++)
    window[k] = from[k];
}

extern "C" __global__ void twin(int n, const double *in, double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    double window[3];
    gather(window, in + i);
    out[i] = window[0] + 2 * window[1] + window[2];
  }
}
