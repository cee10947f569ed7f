; Calls on two sides of a branch become one. A call that follows them stays.
target triple = "amdgcn-amd-amdhsa"

declare void @__kmpc_barrier(ptr, i32)

define i32 @wait(i32 %number) {
  call void @__kmpc_barrier(ptr null, i32 0)
  ret i32 %number
}

; CHECK: remark: {{.*}}[divergent-barriers]
; CHECK-LABEL: define i32 @sides(
; CHECK-NOT: call i32 @wait
; CHECK: call i32 @wait(i32 3)
; CHECK-NOT: call i32 @wait
; CHECK: call i32 @wait(i32 %
; CHECK: switch i32
; CHECK-NOT: call i32 @wait
define i32 @sides(i1 %which) {
  br i1 %which, label %left, label %right
left:
  %one = call i32 @wait(i32 1)
  br label %both
right:
  %two = call i32 @wait(i32 2)
  br label %both
both:
  %either = phi i32 [ %one, %left ], [ %two, %right ]
  call i32 @wait(i32 3)
  ret i32 %either
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
