// One iteration alone uses each variable, but the optimiser has all threads load it.
int main(int argc, char **argv) {
  int count = 0, copy = 5, out[999];
#pragma omp target parallel for schedule(static) map(count, copy) map(from : out)
  for (int i = 0; i < 999; i++) {
    if (i == 500 + argc)
      count++;
  }
#pragma omp target teams distribute parallel for map(count, copy) map(from : out)
  for (int i = 0; i < 999; i++) {
    out[i] = i == 77 ? copy : i;
    if (i == 77)
      copy = 6;
  }
  return count != 1 || out[77] != 5;
}
