// Values that are only read when a flag says so, which optimisers load and compare ahead of the flag.
#include <optional>

struct Slot {
  int is_set, value;
};

__attribute__((noinline)) std::optional<int> halved(int number) {
  if (number % 2)
    return std::nullopt;
  return number / 2;
}

__attribute__((noinline)) int above(const Slot &slot, int limit) {
  return slot.is_set && slot.value > limit ? slot.value : -1;
}

int main() {
  Slot slots[64];
  int out[64], total = 0;
#pragma omp target data map(alloc: slots) map(from: out)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++)
      if ((slots[i].is_set = i % 3 == 0))
        slots[i].value = i;
#pragma omp target teams distribute parallel for reduction(+: total)
    for (int i = 0; i < 64; i++) {
      Slot slot = slots[i];
      out[i] = above(slots[i], 10) + halved(i).value_or(0);
      if (slot.is_set && slot.value > 60)
        out[i] = 0;
      total += slot.is_set ? 2 * slot.value : 0;
    }
  }
  return !(out[12] == 18 && out[63] == 0 && total == 1386);
}
