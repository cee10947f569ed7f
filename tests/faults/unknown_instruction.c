// It is refused at the launch, even though no thread would reach it.
// vendor: nvidia
// report: unsupported instruction `vabsdiff.u32.u32.u32`
int main(int argc, char **argv) {
#pragma omp target map(tofrom : argc)
  if (argc > 9) {
#ifdef __NVPTX__
    asm("vabsdiff.u32.u32.u32 %0, %0, %0;" : "+r"(argc)); // here
#endif
  }
}
