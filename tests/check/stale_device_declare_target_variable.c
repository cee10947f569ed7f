// The device's copy of a variable keeps its initial value, even in a load hoisted out of a loop.
int factor = 2;
double offsets[4];
int linked[4];
#pragma omp declare target(factor, offsets)
#pragma omp declare target link(linked)

int main(int argc, char **argv) {
  int products[64], n = 63 + argc;
  double offset;
  factor = 3, offsets[2] = 1;
#pragma omp target map(from : products)
  for (int i = 0; i < n; i++)
    products[i] = i * factor; // finding: stale-device "`factor`" "declare target" "update to(factor)"
#pragma omp target map(from : offset)
  offset = offsets[1 + argc]; // finding: stale-device "`offsets`"
#pragma omp target data map(to : linked)
  {
    linked[1] = 5;
#pragma omp target map(from : n)
    n = linked[1]; // finding: stale-device "`linked`"
  }
  return products[1] != 2 || offset != 0 || n != 0;
}
