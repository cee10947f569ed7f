// A section runs off the end of some pages, where the host library's copy would crash.
#include <sys/mman.h>

int main(void) {
#pragma omp target
  {
  }
  char *pages = mmap(0, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + 4096, 4096);
#pragma omp target map(to : pages[0 : 5000]) // finding: fault "`pages[0:5000]` is longer"
  pages[0] = 1;
}
