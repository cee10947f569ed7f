// Each copy here has a use, if only for one byte or for the copy back.
// no-notes
#include <omp.h>

int main(void) {
  int partly_read[64] = {1}, partly_written[64] = {2}, changing[64] = {0}, forwarded[64] = {3};
  int private[64] = {4}, *nothing = 0, elsewhere[64];
  for (int step = 0; step < 3; step++) {
    partly_read[1] = changing[0] = partly_written[1] = step + 1;
#pragma omp target map(to : partly_read, nothing[0 : 0]) map(partly_written, changing) firstprivate(private)
    partly_written[5] = changing[0] += partly_read[0] + private[0] + (nothing != 0);
  }
  int device = omp_get_default_device(), host = omp_get_initial_device();
#pragma omp target data map(to : forwarded)
  omp_target_memcpy(elsewhere, omp_get_mapped_ptr(forwarded, device), 256, 0, 0, host, device);
  return partly_written[0] != 2 || partly_written[5] != 8 || elsewhere[0] != 3;
}
