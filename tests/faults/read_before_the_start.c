// The fault is two calls deep, and the report names both lines.
// flags: -O0
// report: read of 4 bytes
// report: 4 bytes before the start
// report: in previous
static int previous(const int *value) { return value[-1]; } // here

int main(void) {
  int values[4] = {0}, result;
#pragma omp target map(to : values) map(from : result)
  result = previous(values); // here
  return result;
}
