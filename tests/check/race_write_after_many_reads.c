// All teams read a table, and the last writes one element of it.
int main(void) {
  int table[64] = {0}, out[4096];
#pragma omp target teams distribute parallel for num_teams(32) thread_limit(128) map(table) map(from : out)
  for (int i = 0; i < 4096; i++) {
    out[i] = table[i % 64];
    if (i == 4095)
      table[5] = 1; // finding: race "`table`"
  }
}
