// A deferred kernel is blamed for what the host changed before it reached the directive.
int main(void) {
  int input[32] = {0}, output[32];
#pragma omp target data map(to : input) map(from : output)
  {
    input[5] = 1;
#pragma omp target parallel for nowait
    for (int i = 0; i < 32; i++)
      output[i] = input[i] + 1; // finding: stale-device "`input`"
#pragma omp taskwait
  }
  return output[5] != 1;
}
