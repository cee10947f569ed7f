// An output that is mapped `tofrom`, an update that replaces an unread one, and one of no change.
// no-notes
int main(void) {
  int input[64] = {1}, output[64] = {2};
#pragma omp target data map(to : input) // finding: transfer "`input`" "no kernel reads" "256 bytes"
  {
    input[0] = 3;
#pragma omp target update to(input)
#pragma omp target update to(input) // finding: transfer "`input`" "has these values already"
#pragma omp target parallel for map(output) // finding: transfer "`output`" "map(from: output)"
    for (int i = 0; i < 64; i++)
      output[i] = input[i];
  }
  return output[0] != 3;
}
