// Scratch arrays are dropped, and then rewritten, freed or left, before the host reads their room.
// flags: -Xarch_host -fno-pic -no-pie
#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL = 24, LARGE = 1 << 16 };

static void scribble(int *scratch, int count) {
#pragma omp target teams distribute parallel for map(to : scratch[0 : count])
  for (int i = 0; i < count; i++)
    scratch[i] = -1;
}

__attribute__((noinline)) static void read_zeros(volatile int *data, int count) {
  for (int i = 0; i < count; i++)
    assert(data[i] == 0);
}

// Each way sets the values that were there, so only seeing the write can tell.
static void rewrite(int *data, int count) {
  scribble(data, count);
  for (volatile int i = 0; i < count; i++)
    data[i] = 0;
  read_zeros(data, count);

  scribble(data, count);
  memset(data, 0, count * sizeof *data);
  read_zeros(data, count);

  int zeros = open("/dev/zero", O_RDONLY);
  scribble(data, count);
  assert(read(zeros, data, count * sizeof *data) == count * sizeof *data);
  read_zeros(data, count);
}

static void rewrite_in_parallel(int *data, int count) {
  scribble(data, count);
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < count; i++)
    data[i] = 0;
  read_zeros(data, count);
}

static void release(int count) {
  size_t bytes = count * sizeof(int);
  int *data = calloc(count, sizeof *data);
  scribble(data, count);
  free(data);
  read_zeros(data = calloc(count, sizeof *data), count);

  int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
  scribble(data = mmap(NULL, bytes, access, flags, -1, 0), count);
  munmap(data, bytes);
  read_zeros(data = mmap(data, bytes, access, flags, -1, 0), count);
  scribble(data, count);
  read_zeros(mmap(data, bytes, access, flags | MAP_FIXED, -1, 0), count);
}

__attribute__((noinline)) static void leave_scratch(void) {
  int scratch[4096] = {0};
  scribble(scratch, 4096);
}

__attribute__((noinline)) static void copy_padding(void) {
  static struct Padded {
    char tag, unset[16000];
  } copy;
  struct Padded local;
  local.tag = 1;
  void *(*volatile move)(void *, const void *, size_t) = memcpy;
  move(&copy, &local, sizeof local);
}

int global[SMALL];

int main(void) {
  int local[SMALL] = {0}, *heap = calloc(LARGE, sizeof *heap);
  leave_scratch();
  copy_padding();
  rewrite(local, SMALL);
  rewrite(global, SMALL);
  rewrite(heap, LARGE);
  release(SMALL);
  release(LARGE);
  rewrite_in_parallel(local, SMALL);
  rewrite_in_parallel(heap, LARGE);
#pragma omp parallel num_threads(3)
  {
    int own[SMALL] = {0};
    for (int round = 0; round < 3; round++)
      rewrite(own, SMALL);
  }
}
