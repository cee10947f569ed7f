// A region reads what an earlier one writes, and neither has `depend`.
int main(void) {
  int field[64] = {0}, sum = 0;
#pragma omp target nowait map(tofrom : field)
  for (int i = 0; i < 64; i++)
    field[i] = i; // finding: race "field" "depend" "taskwait"
#pragma omp target nowait map(to : field) map(tofrom : sum)
  sum = field[7];
#pragma omp taskwait
}
