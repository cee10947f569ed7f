; No access stays in a group that a loop calls independent.
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @step(
; CHECK-NOT: !llvm.access.group
; CHECK: ret void
define void @step(ptr %cell) {
  %old = load i32, ptr %cell, !llvm.access.group !1
  store i32 %old, ptr %cell, !llvm.access.group !1
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
!1 = distinct !{}
