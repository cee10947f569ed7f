extern "C" __global__ void twin(int n, double *__restrict__ a, const double *__restrict__ b,
                                const double *__restrict__ c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    a[i] = b[i] + 3 * c[i];
}
