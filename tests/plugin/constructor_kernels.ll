; A file with constructors gets their kernel, and none for destructors.
target triple = "amdgcn-amd-amdhsa"

@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr null }]

define internal void @construct() {
  ret void
}

; CHECK: define weak_odr protected amdgpu_kernel void @amdgcn.device.init()
; CHECK-NEXT: call i32 @__devrt_run_constructors()
; CHECK-NOT: amdgcn.device.fini
; CHECK: "amdgpu-flat-work-group-size"="1,1" {{.*}}"device-init"

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
