; A generic kernel gets a call that forbids its conversion, if it calls what may write.
target triple = "nvptx64-nvidia-cuda"

%Configuration = type { i8, i8, i8, i32, i32 }
%Environment = type { %Configuration }
@deep_kernel_environment = constant %Environment { %Configuration { i8 0, i8 0, i8 1, i32 1, i32 0 } }
@unseen_kernel_environment = constant %Environment { %Configuration { i8 0, i8 0, i8 1, i32 1, i32 0 } }
@pointer_kernel_environment = constant %Environment { %Configuration { i8 0, i8 0, i8 1, i32 1, i32 0 } }
@maths_kernel_environment = constant %Environment { %Configuration { i8 0, i8 0, i8 1, i32 1, i32 0 } }
@harmless_kernel_environment = constant %Environment { %Configuration { i8 0, i8 0, i8 1, i32 1, i32 0 } }
@spmd_kernel_environment = constant %Environment { %Configuration { i8 0, i8 0, i8 2, i32 1, i32 0 } }

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_parallel_60(ptr)
declare double @__nv_frexp(double, ptr)
declare double @__nv_sin(double)
declare void @elsewhere()
declare i32 @reads(ptr) memory(read)
declare void @amenable(ptr) "llvm.assume"="ompx_spmd_amenable"

define internal void @writes(ptr %to) {
  store i32 1, ptr %to
  ret void
}

define internal void @forwards(ptr %to) {
  call void @forwards(ptr %to)
  call void @writes(ptr %to)
  ret void
}

define internal void @writes_its_own() {
  %own = alloca i32
  store i32 1, ptr %own
  ret void
}

; CHECK-LABEL: define void @deep(
; CHECK-NEXT: @__kmpc_warp_active_thread_mask
; CHECK-NEXT: @__kmpc_syncwarp
define void @deep(ptr %to) {
  call i32 @__kmpc_target_init(ptr @deep_kernel_environment, ptr null)
  call void @forwards(ptr %to)
  ret void
}

; CHECK-LABEL: define void @unseen(
; CHECK-NEXT: @__kmpc_warp_active_thread_mask
; CHECK-NEXT: @__kmpc_syncwarp
define void @unseen() {
  call i32 @__kmpc_target_init(ptr @unseen_kernel_environment, ptr null)
  call void @elsewhere()
  ret void
}

; CHECK-LABEL: define void @pointer(
; CHECK-NEXT: @__kmpc_warp_active_thread_mask
; CHECK-NEXT: @__kmpc_syncwarp
define void @pointer(ptr %function) {
  call i32 @__kmpc_target_init(ptr @pointer_kernel_environment, ptr null)
  call void %function()
  ret void
}

; CHECK-LABEL: define void @maths(
; CHECK-NEXT: @__kmpc_warp_active_thread_mask
; CHECK-NEXT: @__kmpc_syncwarp
define void @maths(ptr %to) {
  call i32 @__kmpc_target_init(ptr @maths_kernel_environment, ptr null)
  call double @__nv_frexp(double 1.0, ptr %to)
  ret void
}

; CHECK-LABEL: define void @harmless(
; CHECK-NOT: call void @__kmpc_syncwarp
; CHECK: define void @spmd(
; CHECK-NOT: call void @__kmpc_syncwarp
define void @harmless(ptr %to) {
  call i32 @__kmpc_target_init(ptr @harmless_kernel_environment, ptr null)
  store i32 1, ptr %to
  call void @writes_its_own()
  call i32 @reads(ptr %to)
  call void @amenable(ptr %to)
  call double @__nv_sin(double 1.0)
  call void @__kmpc_parallel_60(ptr @writes)
  ret void
}

define void @spmd(ptr %to) {
  call i32 @__kmpc_target_init(ptr @spmd_kernel_environment, ptr null)
  call void @writes(ptr %to)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
