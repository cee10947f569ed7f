// It is refused when a wave reaches it.
// vendor: amd
// report: unsupported instruction
// report: v_cubeid_f32
int main(int argc, char **argv) {
  float x = argc;
#pragma omp target map(tofrom : x)
  {
    x += 1;
#ifdef __AMDGPU__
    x = __builtin_amdgcn_cubeid(x, x, x); // here
#endif
  }
}
