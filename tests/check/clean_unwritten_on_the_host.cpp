// Unwritten bytes come back to the host, which copies, skips, replaces, sends or saves them.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
#include <vector>

#define APART __attribute__((noinline)) static
constexpr int n = 96, used = 21;

struct Item {
  char tag;
  double value, unused;
  int count, spare;
};

struct Pair {
  double value, unused;
};

APART double value_of(Pair pair) { return pair.value; }

template <int count> APART bool structures() {
  std::vector<Item> items(count);
  Item *first = items.data();
  Pair pair;
#pragma omp target map(from : first[0 : count], pair)
  {
    for (int i = 0; i < count; i++)
      first[i].tag = 1, first[i].value = i, first[i].count = 2;
    pair.value = 4;
  }
  std::vector<Item> copies;
  for (Item item : items)
    copies.push_back({item.tag, item.value, item.unused, item.count, item.spare});
  Item last = items.back();
  return last.value == count - 1 && copies[0].count == 2 && value_of(pair) == 4;
}

template <class T> APART void fill(T *buffer) {
#pragma omp target teams distribute parallel for map(from : buffer[0 : n])
  for (int i = 0; i < used; i++)
    buffer[i] = i;
}

template <class T> APART bool partly_filled() {
  // On pages of their own, so that other accesses do not use up the watch's allowance.
  alignas(4096) static T buffer[4096];
  static T copy[n];
  static bool is_used[n];
  memset(is_used, true, used);
  asm volatile("" : : "r"(is_used) : "memory");
  T sum = 0;
  fill(buffer);
  for (int i = 0; i < used; i++)
    sum += buffer[i];

  // The optimiser may load them all, and mask the result.
  fill(buffer);
  for (int i = 0; i < n; i++)
    if (is_used[i])
      sum += buffer[i];
  fill(buffer);
  for (int i = 0; i < n; i++)
    sum += is_used[i] && buffer[i] > 19;

  fill(buffer);
  for (int i = 0; i < n; i++) {
    T element = buffer[i];
    copy[n - 1 - i] = element;
  }
  asm volatile("" : : "r"(copy) : "memory");
  sum += copy[n - 2];
  fill(buffer);
  memcpy(copy, buffer, sizeof copy);
  sum += copy[1];

  fill(buffer);
  FILE *file = tmpfile();
  bool is_saved = write(fileno(file), buffer, sizeof copy) == sizeof copy;
  is_saved &= fwrite(buffer, sizeof *buffer, n, file) == n;
  fclose(file);

  fill(buffer);
#pragma omp target map(to : buffer[0 : n]) map(tofrom : sum)
  sum += buffer[1];

  fill(buffer);
  for (int i = used; i < n; i++)
    buffer[i] = 0;
  for (int i = 0; i < n; i++)
    sum += buffer[i];
  return is_saved && sum == 3 * 210 + 4;
}

APART bool text_and_flags(bool is_there) {
  char text[256];
  struct {
    unsigned low : 3, high : 5;
  } flags;
  int is_found, place;
#pragma omp target map(from : text, flags, is_found, place)
  {
    text[0] = 'o', text[1] = 'k', text[2] = 0;
    is_found = is_there;
    if (is_there)
      place = 3, flags.high = 1;
  }
  flags.low = 5;
  if (is_found && place > 2)
    puts("found");
  int next = is_found ? place + 1 : 0;
  return printf("%s\n", text) == 3 && strlen(text) == 2 && flags.low == 5 && next == 0;
}

int main(int count, char **) {
  return !(partly_filled<int>() && partly_filled<double>() && text_and_flags(count > 5) &&
           structures<1>() && structures<2>() && structures<300>());
}
