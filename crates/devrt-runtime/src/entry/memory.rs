//! Locals that other threads may see, and the allocator API.

use super::{role, slice};
use crate::allocator::{self, Handle, Trait};
use crate::gpu::{Gpu, gpu_dynamic_shared};
use crate::{controls, locals};

export! {
    fn __kmpc_alloc_shared(size: usize) -> *mut u8 {
        locals::allocate::<Gpu>(size)
    }

    fn __kmpc_free_shared(block: *mut u8, size: usize) {
        // SAFETY: clang frees in reverse order, on the same thread, with the same size.
        unsafe { locals::release::<Gpu>(block, size) };
    }

    fn __kmpc_get_dynamic_shared() -> *mut u8 { gpu_dynamic_shared() }
    fn llvm_omp_get_dynamic_shared() -> *mut u8 { gpu_dynamic_shared() }
    fn llvm_omp_target_dynamic_shared_alloc() -> *mut u8 { gpu_dynamic_shared() }

    fn __kmpc_alloc(_: u32, size: usize, handle: *mut u8) -> *mut u8 {
        allocator::allocate::<Gpu>(size, 1, handle.addr())
    }

    fn __kmpc_aligned_alloc(_: u32, alignment: usize, size: usize, handle: *mut u8) -> *mut u8 {
        allocator::allocate::<Gpu>(size, alignment, handle.addr())
    }

    fn __kmpc_free(_: u32, block: *mut u8, _handle: *mut u8) {
        // SAFETY: clang frees what it allocated, once.
        unsafe { allocator::release::<Gpu>(block) };
    }

    fn omp_init_allocator(_space: usize, count: i32, traits: *const Trait) -> Handle {
        // SAFETY: the user passes an array and its length.
        allocator::create::<Gpu>(unsafe { slice(traits, count) })
    }

    fn omp_destroy_allocator(handle: Handle) {
        // SAFETY: OpenMP forbids further use of the handle.
        unsafe { allocator::destroy::<Gpu>(handle) };
    }

    fn omp_set_default_allocator(handle: Handle) {
        if handle != 0 {
            controls::change::<Gpu>(|controls| controls.with_allocator(handle));
        }
    }

    fn omp_get_default_allocator() -> Handle {
        controls::current::<Gpu>(role()).allocator()
    }

    fn omp_alloc(size: usize, handle: Handle) -> *mut u8 {
        allocator::allocate::<Gpu>(size, 1, handle)
    }

    fn omp_aligned_alloc(alignment: usize, size: usize, handle: Handle) -> *mut u8 {
        allocator::allocate::<Gpu>(size, alignment, handle)
    }

    fn omp_calloc(count: usize, size: usize, handle: Handle) -> *mut u8 {
        allocator::allocate_zeroed::<Gpu>(count, size, 1, handle)
    }

    fn omp_aligned_calloc(alignment: usize, count: usize, size: usize, handle: Handle) -> *mut u8 {
        allocator::allocate_zeroed::<Gpu>(count, size, alignment, handle)
    }

    fn omp_realloc(block: *mut u8, size: usize, handle: Handle, _old: Handle) -> *mut u8 {
        // SAFETY: OpenMP requires a block from these routines, or null.
        unsafe { allocator::reallocate::<Gpu>(block, size, handle) }
    }

    fn omp_free(block: *mut u8, _: Handle) {
        // SAFETY: as above.
        unsafe { allocator::release::<Gpu>(block) };
    }
}
