// Reads by the C library, the C++ library and the kernel of the system lead to the user's line.
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <numeric>
#include <unistd.h>
#include <vector>

template <class T> static void change(T *data, int count) {
#pragma omp target teams distribute parallel for map(to : data[0 : count])
  for (int i = 0; i < count; i++)
    data[i] += 1;
}

int main(int count, char **) {
  std::vector<int> small(count * 50), large(count * 20000), copy(large.size());
  change(small.data(), small.size());
  int sum = std::accumulate(small.begin(), small.end(), 0); // finding: stale-host

  change(small.data(), small.size());
  memcpy(copy.data(), small.data(), small.size() * sizeof(int)); // finding: stale-host

  change(small.data(), small.size());
  sum += memcmp(copy.data(), small.data(), small.size() * sizeof(int)); // finding: stale-host

  change(large.data(), large.size());
  copy = large; // finding: stale-host

  char text[] = "some text";
  change(text, 4);
  printf("%d %s\n", sum, text); // finding: stale-host

  int sink = open("/dev/null", O_WRONLY);
  change(large.data(), large.size());
  long sent = write(sink, large.data(), 1000); // finding: stale-host
  return sent != 1000 || copy[1] != 0;
}
