// A temporary of the team is shared by its threads. Line tables have no name for it.
// levels: O0
int main(void) {
  int a[100];
#pragma omp target map(from : a)
  {
    int square;
#pragma omp parallel for
    for (int i = 0; i < 100; i++) {
      square = i * i;    // finding: race "`square`" "private(square)"
      a[i] = square + 1; // may-find: race
    }
  }
}
