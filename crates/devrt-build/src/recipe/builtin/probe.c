// Makes clang emit every family of runtime call, and every structure that the runtime reads.
// It includes no header, since `omp.h` may not be installed.
typedef enum { event_is_wide = __UINTPTR_MAX__ } omp_event_handle_t;

#pragma omp begin declare target
void use(void *);

void loops(int n, unsigned long wide, int sum) {
#pragma omp parallel for reduction(+ : sum)
  for (unsigned long i = 0; i < wide; i++)
    sum++;
#pragma omp for schedule(dynamic) ordered
  for (int i = 0; i < n; i++) {
#pragma omp ordered
    use(&n);
  }
#pragma omp for ordered(1)
  for (int i = 0; i < n; i++) {
#pragma omp ordered depend(sink : i - 1)
#pragma omp ordered depend(source)
  }
}

void region(int n) {
#pragma omp parallel num_threads(n) firstprivate(n)
  {
#pragma omp single copyprivate(n)
    use(&n);
#pragma omp masked
    use(&n);
#pragma omp critical
    use(&n);
#pragma omp flush
#pragma omp cancel parallel
  }
}

void tasks(int n, omp_event_handle_t event) {
#pragma omp taskgroup task_reduction(+ : n)
#pragma omp task in_reduction(+ : n) if (n) depend(out : n) detach(event)
  n++;
#pragma omp taskloop grainsize(n)
  for (int i = 0; i < n; i++)
    use(&i);
#pragma omp taskwait
}
#pragma omp end declare target

void kernel(int n) {
#pragma omp target teams distribute parallel for reduction(+ : n)
  for (int i = 0; i < 100; i++)
    n += i;
}
