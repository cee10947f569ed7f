// Notes are not lost when a fault stops the program, and what is mapped then is no leak.
// no-notes
int main(void) {
  int table[100] = {1}, sum = 0;
#pragma omp target enter data map(to : sum)
  for (int step = 0; step <= 100; step++) {
#pragma omp target map(to : table) map(sum) // finding: transfer "100 times"
    sum += table[step]; // finding: fault
  }
}
