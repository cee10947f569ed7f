// `map(alloc)` copies nothing, so the pointer is whatever fresh memory holds.
// report: uninitialised pointer
int main(void) {
  int *pointers[1];
#pragma omp target map(alloc : pointers)
  *pointers[0] = 1; // here
}
