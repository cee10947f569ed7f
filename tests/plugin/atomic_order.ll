; For sm_60 no clang keeps the order of an access, so each becomes a relaxed one with fences.
target triple = "nvptx64-nvidia-cuda"

; CHECK: remark: {{.*}}[atomic-order]

; CHECK-LABEL: @updates(
; CHECK-NEXT: membar.sys
; CHECK-NEXT: atomicrmw add {{.*}} monotonic
; CHECK-NEXT: atomicrmw sub {{.*}} monotonic
; CHECK-NEXT: atomicrmw xchg {{.*}} monotonic
; CHECK-NEXT: membar.sys
; CHECK-NEXT: membar.sys
; CHECK-NEXT: atomicrmw or {{.*}} monotonic
; CHECK-NEXT: membar.sys
; CHECK-NEXT: ret
define void @updates(ptr %p) "target-cpu"="sm_60" {
  %a = atomicrmw add ptr %p, i32 1 release
  %b = atomicrmw sub ptr %p, i32 1 monotonic
  %c = atomicrmw xchg ptr %p, i32 1 acquire
  %d = atomicrmw or ptr %p, i32 1 acq_rel
  ret void
}

; CHECK-LABEL: @acquires_on_failure(
; CHECK-NEXT: cmpxchg {{.*}} monotonic monotonic
; CHECK-NEXT: membar.sys
; CHECK-NEXT: ret
define void @acquires_on_failure(ptr %p) "target-cpu"="sm_60" {
  %a = cmpxchg ptr %p, i32 0, i32 1 monotonic acquire
  ret void
}

; CHECK-LABEL: @sequential(
; CHECK-NEXT: membar.sys
; CHECK-NEXT: store atomic {{.*}} monotonic
; CHECK-NEXT: membar.sys
; CHECK-NEXT: load atomic {{.*}} monotonic
; CHECK-NEXT: membar.sys
; CHECK-NEXT: ret
define i32 @sequential(ptr %p, ptr %q) "target-cpu"="sm_60" {
  store atomic i32 1, ptr %p seq_cst, align 4
  %a = load atomic i32, ptr %q seq_cst, align 4
  ret i32 %a
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
