// System calls, signals and child processes work on pages with stale bytes, which stay watched.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// All of it lies on one page.
struct __attribute__((aligned(1024))) Page {
  int result[4], ends[2], status;
  char text[8], buffer[128];
  struct timespec time;
  struct stat file;
  sigset_t signals;
  sem_t semaphore;
};

static sigjmp_buf recovery;
static volatile int signals;

static void count(int signal) { signals += write(1, "", 0) + 1; }
static void recover(int signal) { siglongjmp(recovery, 1); }

static void files(struct Page *page) {
  assert(pipe(page->ends) == 0);
  FILE *stream = fdopen(page->ends[1], "w");
  setvbuf(stream, page->buffer, _IOFBF, sizeof page->buffer);
  assert(fputs("abc", stream) >= 0 && fflush(stream) == 0);
  assert(writev(page->ends[1], &(struct iovec){page->buffer, 2}, 1) == 2);
  assert(read(page->ends[0], page->text, 7) == 5 && strcmp(page->text, "abcab") == 0);
  assert(fclose(stream) == 0 && stat("/", &page->file) == 0);
  assert(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &page->time) == 0 && clock() > 0);
  assert(read(page->ends[0], page->text, 1) == 0 && stat("/", (void *)8) < 0 && errno == EFAULT);
}

static void signal_handlers(struct Page *page) {
  struct sigaction action = {.sa_handler = count}, before;
  sigfillset(&action.sa_mask);
  assert(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
  assert(sigaction(SIGUSR1, NULL, &before) == 0 && !(before.sa_flags & SA_ONSTACK));
  assert(raise(SIGUSR2) == 0 && signals == 2);

  sigfillset(&page->signals);
  assert(sigprocmask(SIG_SETMASK, &page->signals, &page->signals) == 0);
  assert(sigprocmask(SIG_SETMASK, &page->signals, &page->signals) == 0);
  assert(sigismember(&page->signals, SIGSEGV));

  assert(signal(SIGSEGV, recover) == SIG_DFL);
  volatile char *guard = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (volatile int round = 0; round < 2; round++)
    if (sigsetjmp(recovery, 1) == 0)
      *guard = 1, abort();
  signal(SIGSEGV, SIG_DFL);
}

static void children(struct Page *page) {
  assert(system("exit 3") == 3 << 8);
  if (fork() == 0)
    execl("/bin/sh", "sh", "-c", page->result[0] ? "exit 1" : "exit 4", NULL);
  assert(wait(&page->status) > 0 && page->status == 4 << 8);
  if (fork() == 0)
    *(volatile int *)8 = 1;
  assert(wait(&page->status) > 0 && WTERMSIG(page->status) == SIGSEGV);
}

static void *post(void *semaphore) {
  usleep(10000);
  sem_post(semaphore);
  pthread_exit(NULL);
}

static void exercise(struct Page *page) {
  memset(page, 0, sizeof *page);
#pragma omp target map(to : page->result)
  page->result[0] = 1;
  files(page);
  signal_handlers(page);
  children(page);
  signals = 0;
}

struct Page global;

int main(void) {
  signal(SIGUSR2, count);
  struct Page local, *heap = aligned_alloc(1024, sizeof *heap);
  exercise(&local);
  printf("%d\n", local.result[0]); // finding: stale-host
  exercise(&global);
  printf("%d\n", global.result[0]); // finding: stale-host
  exercise(heap);
  printf("%d\n", heap->result[0]); // finding: stale-host

  exercise(&local);
  pthread_t thread;
  sem_init(&local.semaphore, 0, 0);
  pthread_create(&thread, NULL, post, &local.semaphore);
  assert(sem_wait(&local.semaphore) == 0 && pthread_join(thread, NULL) == 0);

  exercise(&local);
  if (vfork() == 0)
    _exit(5);
  assert(wait(&local.status) > 0 && local.status == 5 << 8);
  exercise(&local);
  printf("%d\n", local.result[0]); // finding: stale-host
}
