// With unified shared memory there is only one copy, so nothing is stale, sent or left mapped.
// no-notes
#pragma omp requires unified_shared_memory
int factor = 1;
#pragma omp declare target(factor)

int main(void) {
  int values[64] = {0}, result;
#pragma omp target enter data map(to : values)
  values[0] = 2, factor = 3;
#pragma omp target map(from : result)
  result = values[0] * factor;
  return result != 6;
}
