// The update leaves out the last element, which a gather then reads.
int main(void) {
  enum { N = 9000 };
  static int values[N], picked[N];
#pragma omp target data map(to : values)
  {
    for (int i = 0; i < N; i++)
      values[i] = 7;
#pragma omp target update to(values[0 : N - 1])
#pragma omp target teams distribute parallel for map(from : picked)
    for (int i = 0; i < N; i++)
      picked[i] = values[i * 7 % N]; // finding: stale-device "seen once" "byte 35996 of its 36000"
  }
  return picked[0] != 7;
}
