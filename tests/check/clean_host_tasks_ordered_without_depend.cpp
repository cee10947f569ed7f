// Synchronous regions in host tasks that locks, flags, events or their own nature put in order.
#include <cassert>
#include <mutex>
#include <omp.h>

int x;

static void add() {
#pragma omp target map(tofrom : x)
  x++;
}

template <class Work> static void in_two_tasks(Work work) {
  for (int i = 0; i < 2; i++) {
#pragma omp task shared(work)
    work(i);
  }
#pragma omp taskwait
}

static void by_exclusion() {
  in_two_tasks([](int) {
#pragma omp critical
    add();
  });
  omp_lock_t lock;
  omp_init_lock(&lock);
  in_two_tasks([&](int) {
    omp_set_lock(&lock);
    add();
    omp_unset_lock(&lock);
  });
  std::mutex mutex;
  in_two_tasks([&](int) {
    std::lock_guard<std::mutex> held(mutex);
    add();
  });
}

static void by_a_flag() {
  int flag = 0;
  in_two_tasks([&](int i) {
    for (int seen = -1; seen != i;) {
#pragma omp atomic read acquire
      seen = flag;
    }
    add();
#pragma omp atomic write release
    flag = 1;
  });
}

static void by_an_event() {
  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : x)
  {
  }
#pragma omp task depend(in : x)
  add();
  add();
  omp_fulfill_event(event);
#pragma omp taskwait
}

static void inside_a_task() {
#pragma omp task untied
  {
    add();
#pragma omp task if (0)
    add();
#pragma omp taskyield
    add();
  }
#pragma omp taskwait
#pragma omp task final(1)
  {
#pragma omp task
    add();
    add();
  }
#pragma omp taskwait
#pragma omp task
  {
    add();
#pragma omp taskloop num_tasks(2)
    for (int i = 0; i < 2; i++)
      if (i == 1)
        add();
    add();
  }
#pragma omp taskwait
#pragma omp task
  {
    add();
#pragma omp parallel num_threads(2)
#pragma omp single
    add();
    add();
  }
}

int main() {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    by_exclusion();
    by_a_flag();
    by_an_event();
    inside_a_task();
  }
  assert(x == 21);
}
