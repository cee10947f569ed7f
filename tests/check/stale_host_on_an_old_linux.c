// Where Linux cannot hand system calls over, they still work, and a read soon after is found.
#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

enum { SYSCALL_USER_DISPATCH = 59 };

static void hide_dispatch(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYSCALL_USER_DISPATCH, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(void) {
  hide_dispatch();
  struct __attribute__((aligned(256))) {
    int result[4];
    struct stat file;
  } page = {0};
#pragma omp target map(to : page.result)
  page.result[1] = 1;
  assert(stat("/", &page.file) == 0 && clock() > 0);
  puts("the calls have worked");
  free(realloc(malloc(10), 100));
  printf("%d\n", page.result[1]); // finding: stale-host "`page.result`"

#pragma omp target map(to : page.result)
  page.result[1] = 2;
  for (volatile int i = 0; i < 10000000; i++) {
  }
  assert(stat("/", &page.file) == 0);

#pragma omp target map(to : page.result)
  page.result[1] = 3;
#pragma omp parallel num_threads(2)
  assert(stat("/", &page.file) == 0);
}
