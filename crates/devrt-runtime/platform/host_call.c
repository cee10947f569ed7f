// The entry is in C so that it can have line tables. Without any, NVIDIA's assembler leaves the
// PTX of this module out of the program, and the emulator could not run it.
unsigned long long devrt_host_call(void *function, void *data, __SIZE_TYPE__ size);

unsigned long long __llvm_omp_host_call(void *function, void *data, __SIZE_TYPE__ size) {
  return devrt_host_call(function, data, size);
}
