// AMD's barrier is three instructions, so only a call can say that it is an aligned one. Once that
// is inlined, the middle instruction still says so.
//
// The directive needs `-fopenmp-simd`, under which clang would move a local whose address is taken
// to shared memory. So nothing else is in this file.
#pragma omp begin assumes ext_aligned_barrier
void intrinsic_barrier(void) __asm__("llvm.amdgcn.s.barrier");

__attribute__((noinline)) void __kmpc_devrt_aligned_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  intrinsic_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#pragma omp end assumes
