// Data may stay on the device after the host has freed its own, or left the frame that held it.
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int *upload(int *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] = 5;
#pragma omp target enter data map(to : values[0 : count])
  return omp_get_mapped_ptr(values, omp_get_default_device());
}

__attribute__((noinline)) static int *upload_local(void) {
  int local[256];
  return upload(local, 256);
}

__attribute__((noinline)) static int sum_of(int *values) {
  // A local could lie within the mapping of the frame that has ended.
  static int sum;
  sum = 0;
#pragma omp target is_device_ptr(values) map(sum)
  for (int i = 0; i < 16; i++)
    sum += values[i] + values[255 - i];
  return sum;
}

int main(void) {
  int *small = malloc(1024), *large = malloc(4 << 20);
  int *pages = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int *on_device[] = {upload(small, 256), upload(large, 1 << 20), upload(pages, 256), upload_local()};
  free(small), free(large), munmap(pages, 4096);
  int sum = 0;
  for (int i = 0; i < 4; i++)
    sum += sum_of(on_device[i]);
  return sum != 4 * 32 * 5;
}
