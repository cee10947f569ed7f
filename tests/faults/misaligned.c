// AMD's cards allow this.
// vendor: nvidia
// report: is misaligned: it needs a multiple of 8
int main(int argc, char **argv) {
  char bytes[32];
#pragma omp target map(from : bytes)
  *(double *)(bytes + 4 * argc) = 1; // here
}
