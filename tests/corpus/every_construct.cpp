// Every construct and clause that makes clang call the device runtime. It is only compiled: the
// programs in ../programs check what each one does. It is compiled as OpenMP 5.1, and as 6.0 with
// -DOPENMP_6, since neither version has all of the other's syntax.
#include <assert.h>
#include <omp.h>
#include <stdio.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#pragma omp begin declare target
struct Object {
  Object();
  Object(const Object &);
  ~Object();
};
void work(long = 0);
void escape(void *);
int sum;

template <typename T> void loops(T n) {
#define LOOP(...) PRAGMA(omp __VA_ARGS__) for (T i = 0; i < n; i++) work(i);
  LOOP(for)
  LOOP(for schedule(static, 2) nowait)
  LOOP(for schedule(dynamic) lastprivate(conditional : sum))
  LOOP(for schedule(guided) reduction(+ : sum))
  LOOP(for schedule(runtime) ordered)
  LOOP(for simd schedule(auto))
  LOOP(distribute)
  LOOP(distribute parallel for dist_schedule(static, 4))
  LOOP(loop bind(parallel))
  LOOP(taskloop grainsize(2) lastprivate(sum))
  LOOP(taskloop num_tasks(2) reduction(+ : sum))
  LOOP(parallel masked taskloop)
#if __clang_major__ >= 22
  LOOP(taskloop grainsize(strict : 2))
#endif
}
template void loops(int);
template void loops(unsigned);
template void loops(long);
template void loops(unsigned long);

void ordering(int n) {
#pragma omp for ordered
  for (int i = 0; i < n; i++) {
#pragma omp ordered
    work();
  }
#pragma omp for ordered(1)
  for (int i = 0; i < n; i++) {
#if OPENMP_6
#pragma omp ordered doacross(sink : i - 1)
#pragma omp ordered doacross(source :)
#endif
  }
#pragma omp parallel for reduction(inscan, + : sum)
  for (int i = 0; i < 8; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    work(sum);
  }
}

void regions(int n) {
  escape(&n);
#pragma omp parallel num_threads(n) if (n) proc_bind(close) reduction(task, + : sum)
  {
    int own;
#pragma omp sections
    {
#pragma omp cancel sections
    }
#pragma omp single copyprivate(own)
    own = n;
#pragma omp master
    work();
#pragma omp masked filter(1)
    work();
#pragma omp critical
    work();
#pragma omp critical(named) hint(omp_sync_hint_contended)
    work();
#pragma omp barrier
#pragma omp flush
#pragma omp atomic seq_cst
    n++;
#pragma omp cancellation point parallel
#pragma omp cancel parallel
#pragma omp error at(execution) severity(warning) message("text")
  }
#if OPENMP_6 && __clang_major__ >= 22
#pragma omp parallel num_threads(strict : 4) severity(warning) message("text")
  work();
#pragma omp scope
  work();
#endif
}

void tasks(int n) {
  Object object;
  omp_event_handle_t event;
  omp_depend_t dependence;
#pragma omp depobj(dependence) depend(in : n)
#pragma omp taskgroup task_reduction(+ : sum)
  {
#pragma omp task untied final(n) priority(1) firstprivate(object) in_reduction(+ : sum)
    {
#pragma omp taskyield
#pragma omp cancel taskgroup
    }
#pragma omp task if (n) depend(out : n) depend(depobj : dependence) affinity(n) detach(event)
    work();
  }
#pragma omp taskwait depend(in : n)
#pragma omp taskwait
#if !OPENMP_6
#pragma omp depobj(dependence) destroy
#endif
}

void library(int n) {
  int placed;
#pragma omp allocate(placed) allocator(omp_thread_mem_alloc)
  escape(&placed);
  assert(n);
  printf("%d\n", n);
}
#pragma omp end declare target

void kernels(int n) {
  long total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total, n)
  for (int i = 0; i < 100; i++)
    total += i;
#pragma omp target teams uses_allocators(omp_default_mem_alloc) reduction(+ : total)
  regions(n);
}
