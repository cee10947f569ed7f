//! Keeps what is allocated under the watch's lock off the program's heap, whose pages may be closed
//! and whose own lock a trapped thread may be holding.
//!
//! Invariant: what is allocated under the lock is freed under it, and nothing else is.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;

use dlmalloc::Dlmalloc;

use super::thread::Thread;
use crate::heap::ProgramHeap;

struct Heaps {
    private: UnsafeCell<Dlmalloc>,
}

// SAFETY: only the thread that holds the lock reaches the cell.
unsafe impl Sync for Heaps {}

#[global_allocator]
static HEAPS: Heaps = Heaps {
    private: UnsafeCell::new(Dlmalloc::new()),
};

// SAFETY: each block goes back to the allocator that it came from, by the module's invariant.
unsafe impl GlobalAlloc for Heaps {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout, and the lock for the private heap.
        unsafe {
            match Thread::current().holds_lock.get() {
                true => (*self.private.get()).malloc(layout.size(), layout.align()),
                false => ProgramHeap.alloc(layout),
            }
        }
    }

    /// `calloc` leaves fresh pages untouched.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe {
            match Thread::current().holds_lock.get() {
                true => (*self.private.get()).calloc(layout.size(), layout.align()),
                false => ProgramHeap.alloc_zeroed(layout),
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller vouches for the block, and the lock for the private heap.
        unsafe {
            match Thread::current().holds_lock.get() {
                true => (*self.private.get()).free(block, layout.size(), layout.align()),
                false => ProgramHeap.dealloc(block, layout),
            }
        }
    }
}
