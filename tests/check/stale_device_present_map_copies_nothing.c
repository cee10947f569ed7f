// `scale` is present, so the second `map(to:)` copies nothing; and it is never unmapped.
// no-notes
int main(void) {
  int scale[1] = {1}, result = 0;
#pragma omp target enter data map(to : scale) // finding: leak "`scale`" "4 bytes"
  scale[0] = 2;
#pragma omp target map(to : scale) map(from : result)
  result = scale[0]; // finding: stale-device "`scale`" "last sent" "update to(scale)" "map(always, to: scale)"
  return result != 1;
}
