; Lanes that make progress on their own need no turns.
target triple = "nvptx64-nvidia-cuda"

declare void @omp_set_lock(ptr)
declare void @omp_unset_lock(ptr)

; CHECK-NOT: lockstep]
; CHECK-LABEL: define void @pass(
; CHECK-NEXT: call void @omp_set_lock(
; CHECK-NEXT: call void @omp_unset_lock(
define void @pass(ptr %lock) "target-cpu"="sm_70" {
  call void @omp_set_lock(ptr %lock)
  call void @omp_unset_lock(ptr %lock)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
