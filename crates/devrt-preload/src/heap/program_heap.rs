//! Allocates with the `malloc` that the rest of the process uses.
//!
//! An executable may have its own, as one with a sanitizer does. Rust's `System` would then mix it
//! with this library's wrappers, which the compiler inlines.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::asm;
use std::ffi::c_int;

/// What any block from `malloc` is aligned to, if it is as long.
const USUAL_ALIGNMENT: usize = 16;

/// The definition that the loader has chosen.
macro_rules! chosen {
    ($name:ident: $type:ty) => {{
        let function: $type;
        // SAFETY: it reads this library's table of imports, and the type is that of the function.
        unsafe {
            asm!(concat!("mov {}, [rip + ", stringify!($name), "@GOTPCREL]"), out(reg) function,
                options(nostack, pure, readonly));
        }
        function
    }};
}

pub struct ProgramHeap;

fn is_usual(layout: Layout) -> bool {
    layout.align() <= USUAL_ALIGNMENT.min(layout.size())
}

// SAFETY: these functions give blocks of the size and alignment asked for, and `free` takes any.
unsafe impl GlobalAlloc for ProgramHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_usual(layout) {
            return chosen!(malloc: extern "C" fn(usize) -> *mut u8)(layout.size());
        }
        let mut block = std::ptr::null_mut();
        let allocate = chosen!(posix_memalign: extern "C" fn(&mut *mut u8, usize, usize) -> c_int);
        allocate(
            &mut block,
            layout.align().max(size_of::<usize>()),
            layout.size(),
        );
        block
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_usual(layout) {
            return chosen!(calloc: extern "C" fn(usize, usize) -> *mut u8)(layout.size(), 1);
        }
        // SAFETY: the caller vouches for the layout, and a block has room for its size.
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        chosen!(free: extern "C" fn(*mut u8))(block)
    }
}
