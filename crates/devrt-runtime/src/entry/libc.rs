//! The part of the C and C++ libraries that device code gets from this runtime.

use crate::gpu::Gpu;
use crate::{debug, heap};

export! {
    "weak" fn __cxa_pure_virtual() -> ! {
        debug::fail::<Gpu>(c"a pure virtual function was called")
    }

    "weak" fn __cxa_deleted_virtual() -> ! {
        debug::fail::<Gpu>(c"a deleted virtual function was called")
    }

    "weak" fn memcmp(left: *const u8, right: *const u8, size: usize) -> i32 {
        for index in 0..size {
            // SAFETY: both have `size` bytes.
            let (left, right) = unsafe { (*left.add(index), *right.add(index)) };
            if left != right {
                return i32::from(left) - i32::from(right);
            }
        }
        0
    }

    "weak" fn memset(block: *mut u8, byte: i32, size: usize) -> *mut u8 {
        // SAFETY: the block has `size` bytes. GPU back ends expand this to a loop, not a call.
        unsafe { block.write_bytes(byte as u8, size) };
        block
    }

    /// The host finds a profile's counters in the image, so there is nothing to register.
    fn __llvm_profile_register_function(_data: *mut u8) {}
    fn __llvm_profile_register_names_function(_names: *mut u8, _size: u64) {}
    fn __llvm_profile_instrument_memop(_value: u64, _data: *mut u8, _counter: u32) {}
}

// NVIDIA's driver supplies the rest; AMD's does not.

#[unsafe(export_name = "malloc$amdgpu")]
#[unsafe(link_section = "weak")]
extern "C" fn malloc(size: usize) -> *mut u8 {
    heap::allocate::<Gpu>(size)
}

#[unsafe(export_name = "free$amdgpu")]
#[unsafe(link_section = "weak")]
extern "C" fn free(block: *mut u8) {
    heap::release::<Gpu>(block);
}
