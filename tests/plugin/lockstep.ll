; A lane that cannot have a lock stops, and so does each before the barrier, which has a number of its own.
target triple = "amdgcn-amd-amdhsa"

declare void @omp_set_lock(ptr)
declare void @omp_unset_lock(ptr)
declare void @__kmpc_barrier(ptr, i32)

define internal void @take(ptr %lock) noinline {
  call void @omp_set_lock(ptr %lock)
  ret void
}

; CHECK: remark: {{.*}}the lanes of a warp take turns in this function [lockstep]
; CHECK-LABEL: define i32 @count(
; CHECK: call i32 @__devrt_start_turns(
; CHECK: switch i32
; CHECK-NEXT: i32 0, label
; CHECK-NEXT: i32 1, label
; CHECK-NEXT: i32 2, label
; CHECK-NEXT: i32 3, label
; CHECK-NEXT: ]
; CHECK-NOT: ret
; CHECK: call i32 @__devrt_ask_lock(ptr %lock)
; CHECK-NOT: {{omp_set_lock|ret }}
; CHECK: call i32 @__devrt_next_turn(
; CHECK: ret i32
define i32 @count(ptr %lock, ptr %counter) {
  call void @take(ptr %lock)
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  call void @omp_unset_lock(ptr %lock)
  call void @__kmpc_barrier(ptr null, i32 0)
  ret i32 %old
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
