// A mapping is stale too if the kernel reaches it by a device pointer, or the program has made it.
#include <omp.h>

int main(void) {
  int mapped[4] = {1}, associated[4] = {1}, *pointer = mapped, first, second;
  int device = omp_get_default_device();
#pragma omp target data map(to : pointer[0 : 4])
  {
    mapped[0] = 2;
#pragma omp target data use_device_ptr(pointer)
#pragma omp target is_device_ptr(pointer) map(from : first)
    first = pointer[0]; // finding: stale-device "`pointer[0:4]`"
  }
  char *block = omp_target_alloc(64, device);
  omp_target_associate_ptr(associated, block, sizeof associated, 32, device);
#pragma omp target update to(associated)
  associated[0] = 2;
#pragma omp target map(from : second)
  second = associated[0]; // finding: stale-device "`associated`"
  omp_target_disassociate_ptr(associated, device);
  omp_target_free(block, device);
  return first != 1 || second != 1;
}
