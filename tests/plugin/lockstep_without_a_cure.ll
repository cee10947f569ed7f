; A lock that is set for a caller in another file, and a stack that lanes would share. (warns)
target triple = "amdgcn-amd-amdhsa"

declare void @omp_set_lock(ptr)
declare void @omp_unset_lock(ptr)

; CHECK: warning: devrt: {{.*}}in `take`{{.*}}returns with a lock set{{.*}}[-Wbackend-plugin]
define void @take(ptr %lock) {
  call void @omp_set_lock(ptr %lock)
  ret void
}

; CHECK-NOT: in `take_nearby`
define void @take_nearby(ptr %lock) {
  call void @omp_set_lock(ptr %lock)
  ret void
}

; CHECK: warning: devrt: {{.*}}in `with_array`{{.*}}sizes its stack at run time
define void @with_array(ptr %lock, i32 %length) {
  call void @take_nearby(ptr %lock)
  %array = alloca i32, i32 %length, addrspace(5)
  call void @omp_unset_lock(ptr %lock)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
