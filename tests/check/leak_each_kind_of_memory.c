// What is never released, or not as often as it was mapped. Variables are no leaks.
// no-notes
#include <omp.h>
#include <stdlib.h>

int variable[64];
#pragma omp declare target(variable)
struct Mesh {
  int cells;
  double spacing;
  char name[8];
} mesh;
static int until_exit[8];

static void release(void) {
#pragma omp target exit data map(release : until_exit)
}

int main(void) {
  int twice[8], device = omp_get_default_device();
#pragma omp target enter data map(alloc : until_exit)
  atexit(release);
#pragma omp target enter data map(alloc : twice) // finding: leak "`twice`" "32 bytes"
#pragma omp target enter data map(alloc : twice)
#pragma omp target exit data map(release : twice)
#pragma omp target enter data map(alloc : mesh.cells, mesh.spacing) // finding: leak "`mesh`" "16 bytes"
  for (int i = 0; i < 100; i++)
    omp_target_alloc(10, device); // finding: leak "omp_target_free" "100 times" "1,000 bytes"
  omp_target_free(omp_target_alloc(10, device), device);
#pragma omp target
  variable[0] = 1;
}
