// Copying a structure into a local or an argument loads members that the kernel never uses.
struct Small {
  double scale;
  long host_calls;
  double unused;
};
struct Narrow {
  int count, host_calls;
  short width, host_width;
};
struct Large {
  long host_calls;
  double table[100];
};

__attribute__((noinline)) static double scale_of(struct Small small) { return small.scale; }
__attribute__((noinline)) static int area_of(struct Narrow it) { return it.count * it.width; }

int main(int argc, char **argv) {
  struct Small small = {2};
  struct Large large = {0, {1, 3}};
  struct Narrow narrow = {1, 0, 2};
  double result;
#pragma omp target data map(to : small, narrow, large)
  {
    small.host_calls++, narrow.host_calls++, narrow.host_width++, large.host_calls++;
#pragma omp target map(from : result)
    {
      struct Small own = small;
      struct Large copy = large;
      copy.table[argc + 1] = 0;
      result = own.scale + scale_of(small) + area_of(narrow) + copy.table[argc];
    }
  }
  return result != 9;
}
