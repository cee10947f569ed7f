; AMD's back end keeps the order of an atomic, which is left to it.
target triple = "amdgcn-amd-amdhsa"

; CHECK-NOT: atomic-order
; CHECK-LABEL: @update(
; CHECK-NEXT: atomicrmw add {{.*}} acq_rel
; CHECK-NEXT: ret
define void @update(ptr %p) {
  %a = atomicrmw add ptr %p, i32 1 acq_rel
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
