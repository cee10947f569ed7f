// Only the sign and the exponent change, and all threads read the one value.
int main(void) {
  float scale = 1, out[64];
#pragma omp target data map(to : scale)
  {
    scale = -2;
#pragma omp target parallel for map(to : scale) map(from : out)
    for (int i = 0; i < 64; i++)
      out[i] = scale * i; // finding: stale-device "`scale`"
  }
}
