// Sections that fit their objects exactly, or whose objects are not what they seem.
// flags: -g
#include <cstdlib>
#include <malloc.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

template <class T> static void use(T *data, long first, long count) {
#pragma omp target map(tofrom : data[first : count])
  data[first] = data[first + count - 1];
}

struct Flexible {
  int count, *pointer;
  double rest[];
};

struct alignas(128) Wide {
  char bytes[128];
};

int grid[6][7], *global_pointer;

static void on_the_heap() {
  use((char *)realloc(calloc(10, 1), 9001), 0, 9001);
  use(new int[33](), 1, 32);
  use(new Wide[3](), 0, 3);
  char *roomy = (char *)calloc(1, 1);
  use(roomy, 0, malloc_usable_size(roomy));
  // Indices that start at 1000.
  use((int *)calloc(10, sizeof(int)) - 1000, 1000, 10);
  use((char *)omp_calloc(100, 1, omp_default_mem_alloc), 0, 100);
  use((char *)sbrk(8192), 0, 8192);

  Flexible *flexible = (Flexible *)calloc(1, sizeof(Flexible) + 5 * sizeof(double));
  flexible->pointer = global_pointer = new int[50]();
#pragma omp target map(flexible->count, flexible->rest[0 : 5])
  flexible->count = 5;
#pragma omp target map(global_pointer[0 : 50])
  global_pointer[49] = 1;
#pragma omp target map(flexible[0 : 1], flexible->pointer[10 : 40])
  flexible->pointer[10] = 1;
}

static void where_a_block_was() {
  size_t bytes = 40 << 20;
  char *volatile block = (char *)malloc(bytes);
  free(block);
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  use((char *)mmap(NULL, bytes + 4096, PROT_READ | PROT_WRITE, flags, -1, 0), bytes - 100, 4000);

  int *device_only = (int *)calloc(100, sizeof(int));
#pragma omp target enter data map(to : device_only[0 : 100])
  free(device_only);
#pragma omp target map(to : device_only[0 : 100])
  device_only[0]++;
#pragma omp target exit data map(delete : device_only[0 : 100])
}

static void on_the_stack(int count) {
  {
    char small[8] = {};
    use(small, 0, 8);
  }
  {
    char large[800] = {};
    use(large, 0, 800);
  }
  int *variable = (int *)__builtin_alloca(count * sizeof(int));
  variable[count - 1] = 0;
  use(variable, 0, count);
}

int main(int one, char **) {
  on_the_heap();
  where_a_block_was();
  on_the_stack(100 + one);
  use(grid[0], 0, 6 * 7);
#pragma omp target map(tofrom : grid[2 : 4][0 : 7])
  grid[5][6] = 1;
}
