//! Local variables that other threads may see, which therefore cannot be on the stack.
//!
//! The first threads of a block each have a small stack in shared memory; `pages` takes the rest.

use crate::environment::Mode;
use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;
use crate::{pages, retired};

/// A default block of a generic kernel, main thread included, with a warp to spare.
const THREADS: usize = 160;
const CAPACITY: u32 = 32;
const ALIGNMENT: usize = 16;
/// Added to a stack's height. Nobody initialises those: without the mark, the stack is empty.
const MARK: u32 = 0x7a6e_5c00;

#[repr(C, align(16))]
struct Stack(Slot<[u8; CAPACITY as usize]>);

placed! {
    "shared,common" static LOCALS: [Stack; THREADS];
    "shared,common" static LOCALS_HEIGHT: [Slot<u32>; THREADS];
}

fn rounded(size: usize) -> u32 {
    ((size.max(1) + ALIGNMENT - 1) & !(ALIGNMENT - 1)) as u32
}

/// 16-byte aligned. Stops the kernel rather than return null.
#[inline(always)]
pub fn allocate<P: Platform>(size: usize) -> *mut u8 {
    let thread = P::thread_id() as usize;
    if size <= CAPACITY as usize && thread < THREADS {
        let marked = P::freeze(LOCALS_HEIGHT[thread].get()).wrapping_sub(MARK);
        let height = if marked <= CAPACITY { marked } else { 0 };
        if height + rounded(size) <= CAPACITY {
            LOCALS_HEIGHT[thread].set(MARK + height + rounded(size));
            return LOCALS[thread]
                .0
                .address()
                .cast::<u8>()
                .wrapping_add(height as usize);
        }
    }
    allocate_globally::<P>(size)
}

#[cold]
#[inline(never)]
fn allocate_globally<P: Platform>(size: usize) -> *mut u8 {
    if is_converted::<P>() {
        retired::allocate::<P>(size)
    } else {
        pages::allocate::<P>(size)
    }
}

/// # Safety
/// `block` is this thread's latest allocation that is still live, and `size` was its size.
#[inline(always)]
pub unsafe fn release<P: Platform>(block: *mut u8, size: usize) {
    let thread = P::thread_id() as usize;
    if size <= CAPACITY as usize && P::is_shared(block) {
        // SAFETY: only the first threads get shared memory.
        let height = unsafe { LOCALS_HEIGHT.get_unchecked(thread) };
        height.set(height.get() - rounded(size));
    } else {
        // SAFETY: what is not on a shared stack came from `allocate_globally`.
        unsafe { release_globally::<P>(block, size) };
    }
}

#[cold]
#[inline(never)]
unsafe fn release_globally<P: Platform>(block: *mut u8, size: usize) {
    if is_converted::<P>() {
        // SAFETY: the thread had the same role when it allocated the block, and a barrier follows.
        unsafe { retired::retire::<P>(block) }
    } else {
        // SAFETY: the block came from `pages`.
        unsafe { pages::release::<P>(block, size) }
    }
}

fn is_converted<P: Platform>() -> bool {
    Role::current::<P>().sequential_mode() == Some(Mode::Converted)
}
