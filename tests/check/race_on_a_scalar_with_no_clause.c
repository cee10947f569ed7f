// Without `reduction` or `map`, clang gives each thread its own sum, and the kernel shows no race.
int main(void) {
  int a[100], sum = 0, inner = 0, step = 2, unused = 0;
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < 100; i++) {
    a[i] = i * step;
    sum += a[i]; // finding: race "`sum`" "reduction(+: sum)" "not copied back"
    if (a[i] < 0)
      unused++;
  }
#pragma omp target map(a)
  {
#pragma omp parallel for reduction(+ : inner)
    for (int i = 0; i < 100; i++)
      inner += a[i];
    a[0] = inner;
  }
  return a[0] != 9900;
}
