// The executable replaces `malloc`, and its `free` refuses blocks that came from another.
// flags: -Xarch_host -fno-builtin
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MARK = 0x600df00d, N = 100 };

void *__libc_memalign(size_t alignment, size_t bytes), __libc_free(void *block);

void *memalign(size_t alignment, size_t bytes) {
  size_t lead = alignment < 32 ? 32 : alignment;
  size_t *block = (size_t *)((char *)__libc_memalign(lead, lead + bytes) + lead);
  block[-1] = MARK, block[-2] = lead, block[-3] = bytes;
  return block;
}

void free(void *block) {
  size_t *words = block;
  if (block && words[-1] != MARK)
    __builtin_trap();
  if (block)
    __libc_free((char *)block - words[-2]);
}

void *malloc(size_t bytes) { return memalign(16, bytes); }
void *aligned_alloc(size_t alignment, size_t bytes) { return memalign(alignment, bytes); }
void *calloc(size_t count, size_t each) { return memset(malloc(count * each), 0, count * each); }
int posix_memalign(void **block, size_t to, size_t bytes) { return !(*block = memalign(to, bytes)); }

void *realloc(void *old, size_t bytes) {
  size_t had = old ? ((size_t *)old)[-3] : 0;
  void *new = memcpy(malloc(bytes), old ? old : "", had < bytes ? had : bytes);
  free(old);
  return new;
}

int main(void) {
  int *data = calloc(N, sizeof *data);
#pragma omp target map(to : data[0 : N])
  data[1] = 1;
  printf("%d\n", data[1]); // finding: stale-host
}
