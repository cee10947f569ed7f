// Transfers and kernels that overlap, as far as their `depend` clauses allow.
enum { N = 256 };

static int a[N], b[N], c[N], d[N];

// Each region maps what it needs.
static int diamond(void) {
#pragma omp target teams distribute parallel for nowait map(from : a) depend(out : a)
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma omp target teams distribute parallel for nowait map(to : a) map(from : b) depend(in : a) \
    depend(out : b)
  for (int i = 0; i < N; i++)
    b[i] = 2 * a[i];
#pragma omp target teams distribute parallel for nowait map(to : a) map(from : c) depend(in : a) \
    depend(out : c)
  for (int i = 0; i < N; i++)
    c[i] = a[i] + 1;
#pragma omp taskwait
  int sum = 0;
#pragma omp target teams distribute parallel for map(to : b, c) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += b[i] + c[i];
  return sum == 3 * N * (N - 1) / 2 + N;
}

// The data stays on the device from one stage to the next.
static int chain(void) {
  for (int i = 0; i < N; i++)
    a[i] = 3, b[i] = i;
#pragma omp target enter data map(to : a) map(alloc : b, d)
#pragma omp target update nowait to(b) depend(out : b)
  for (int round = 0; round < 3; round++) {
#pragma omp target teams distribute parallel for nowait depend(in : b) depend(inout : a)
    for (int i = 0; i < N; i++)
      a[i] += b[i];
  }
#pragma omp target teams distribute parallel for nowait depend(in : a) depend(out : d)
  for (int i = 0; i < N; i++)
    d[i] = a[N - 1 - i];
#pragma omp target update nowait from(d) depend(in : d)
#pragma omp taskwait
  int is_right = d[0] == 3 * N && d[N - 1] == 3;
#pragma omp target exit data map(delete : a, b, d)
  return is_right;
}

static int halves(void) {
#pragma omp target data map(from : c)
  {
    for (int half = 0; half < 2; half++) {
#pragma omp target teams distribute parallel for nowait
      for (int i = half * N / 2; i < (half + 1) * N / 2; i++)
        c[i] = half - 5;
    }
#pragma omp taskwait
  }
  return c[0] == -5 && c[N - 1] == -4;
}

static int host_tasks(void) {
  int total = 1;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(inout : total)
#pragma omp target map(tofrom : total)
    total += 2;
#pragma omp task depend(inout : total)
#pragma omp target map(tofrom : total)
    total *= 5;
  }
  return total == 15;
}

int main(void) { return !(diamond() & chain() & halves() & host_tasks()); }
