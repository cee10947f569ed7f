// report: past the end of the variable `table` of 64 bytes
int table[16];
#pragma omp declare target(table)

int main(int argc, char **argv) {
#pragma omp target
  table[15 + argc] = 1; // here
}
