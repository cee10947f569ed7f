// Clang has all threads run the sequential code, and thread 0 overwrites what they are still reading.
// plugin: absent
// levels: O2 Lto
int main(void) {
  int counter = 0, seen[4][64];
#pragma omp target teams num_teams(1) map(counter) map(from : seen)
  for (int round = 0; round < 4; round++) {
    int old = counter;
    counter = old + 1; // finding: race "`counter`" "this race is clang's" "plugin"
#pragma omp parallel for firstprivate(old)
    for (int i = 0; i < 64; i++)
      seen[round][i] = old;
  }
}
