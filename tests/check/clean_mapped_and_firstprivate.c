// A `firstprivate` copy is no mapping, even of bytes that the same directive maps.
int main(void) {
  int values[1000] = {1}, *alias = values, result;
#pragma omp target firstprivate(values) map(to : alias[0 : 1000]) map(from : result)
  {
    values[0] += 4;
    result = values[0] + alias[0];
  }
  return result != 6 || values[0] != 1;
}
