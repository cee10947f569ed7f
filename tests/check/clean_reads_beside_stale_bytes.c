// The host reads only what no kernel has changed, though stale bytes lie right beside it.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct __attribute__((aligned(256))) Record {
  char before[5], name[7], after[116];
};

struct Pair {
  int input, scratch;
};

int main(int count, char **arguments) {
  struct Record record = {"", "name"};
#pragma omp target map(to : record)
  {
    memset(record.before, 1, sizeof record.before);
    memset(record.after, 1, sizeof record.after);
  }
  char copy[16], *volatile name = record.name;
  assert(strlen(name) == 4 && strchr(name, 'z') == NULL && strcmp(name, arguments[0]) != 0);
  assert(strcpy(copy, name) && memcmp(copy, name, 3 + count) == 0 && !memchr(name, 'z', 4 + count));
  assert(memcpy(copy, name, 4 + count) && strstr(name, "me") && strrchr(name, 'n') == name);
  printf("%s %s\n", name, copy);

  int numbers[64];
  for (int i = 0; i < 64; i++)
    numbers[i] = i;
#pragma omp target map(to : numbers)
  for (int i = 0; i < 64; i++)
    numbers[i] = i % 2 ? -i : i;
  for (volatile int i = 0; i < 64; i += 2)
    assert(numbers[i] == i);

  struct Pair *pairs = calloc(1024, sizeof *pairs);
#pragma omp target teams distribute parallel for map(to : pairs[0 : 1024])
  for (int i = 0; i < 1024; i++)
    pairs[i].scratch = i + 1;
  int sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < 1024; i++)
    sum += pairs[i].input;
  assert(sum == 0);

  // Millions of accesses to the page must not each cost a trap.
  for (volatile int i = 0; i < 5000000; i++)
    numbers[0] += i & 1;
}
