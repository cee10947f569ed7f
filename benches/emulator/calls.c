// Most instructions here pass arguments, call or return.
#include "timing.h"

enum { DEPTH = 5 };

__attribute__((noinline)) unsigned mix(unsigned left, unsigned right) {
  return (left ^ right >> 7) * 2654435761u + right;
}

__attribute__((noinline)) unsigned hash_tree(unsigned node, int depth) {
  if (depth == 0)
    return node;
  return mix(hash_tree(2 * node, depth - 1), hash_tree(2 * node + 1, depth - 1));
}

__attribute__((noinline)) void hash_all(unsigned *hashes, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    hashes[i] = hash_tree(i, DEPTH);
}

int main(void) {
  int n = SCALE * (1 << 17), is_right = 1;
  unsigned *hashes = calloc(n, sizeof *hashes);
#pragma omp target data map(from : hashes[0 : n])
  TIME(hash_all(hashes, n));
  for (int i = 0; i < n; i++)
    is_right &= hashes[i] == hash_tree(i, DEPTH);
  return report(is_right, sizeof *hashes * n);
}
