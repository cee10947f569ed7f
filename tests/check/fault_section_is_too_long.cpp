// Sections that are only sent are reported, and the run goes on; one that would come back stops it.
#include <cstdlib>
#include <vector>

double table[100];

int main(int one, char **) {
  int *block = (int *)malloc(100 * sizeof(int));
  std::vector<float> values(30);
  float *data = values.data();
  int local[16] = {0}, length = 100 + one;
#pragma omp target
  {
  }
#pragma omp target data map(to : block[0 : length]) // finding: fault "`block[0:length]`" "400 bytes" "4 bytes further"
  {
  }
#pragma omp target data map(alloc : data[1 : 30]) // finding: fault "120 bytes"
  {
  }
#pragma omp target data map(to : block[100 : 1]) // finding: fault "starts after the end"
  {
  }
#pragma omp target data map(to : table[0 : length]) // finding: fault "`table` has 800 bytes"
  {
  }
#pragma omp target data map(alloc : table[length : 5]) // finding: fault "starts after the end"
  {
  }
#pragma omp target data map(alloc : local[0 : length * 10]) // finding: fault "frame"
  {
  }
#pragma omp target map(from : block[0 : length * 4]) // finding: fault "`block[0:length * 4]`"
  block[0] = 1;
  abort();
}
