// Padding and unused members are copied, passed, returned and reduced, and half an array stays unwritten.
struct Item {
  char tag;
  double value;
  short small;
  char unused[5];
  int spare;
};

struct Best {
  char index;
  double value;
};

#pragma omp declare reduction(best : Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = omp_orig)

__attribute__((noinline)) Item doubled(Item item) {
  item.value *= 2;
  item.tag++;
  return item;
}

int main() {
  Item made[64], out[128], again[64];
  Best best;
#pragma omp target data map(alloc: made) map(from: out, again, best)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++) {
      Item item = made[i];
      item.tag = i, item.value = i, item.small = -i;
      made[i] = item;
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++) {
      out[i] = made[i];
      again[i] = doubled(made[i]);
    }
#pragma omp target
    best.index = 0, best.value = -1;
#pragma omp target teams distribute parallel for reduction(best: best)
    for (int i = 0; i < 64; i++)
      if (again[i].value > best.value)
        best.index = i, best.value = again[i].value;
  }
  return !(out[5].small == -5 && again[5].tag == 6 && best.index == 63);
}
