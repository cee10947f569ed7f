//! Local variables that other threads may see, which therefore cannot be on the stack.
//!
//! The first threads of a block each have a small stack in shared memory; `pages` takes the rest.

use crate::environment::Mode;
use crate::pages;
use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;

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
    /// Valid if marked. A converted kernel's sequential code is all in one source file, so these
    /// need not be common, and cost nothing in a file that never writes them.
    "shared" static RETIRED: Slot<*const Header>;
    "shared" static RETIRED_MARK: Slot<u32>;
    /// Never cleared, so that without a release nothing writes it.
    "shared" static MAY_HAVE_RETIRED: Slot<u32>;
}

/// Precedes the locals of a converted kernel's sequential code. Thread 0 releases those while other
/// threads may still read them, so they are only retired, and freed after the barrier that follows.
#[repr(C, align(16))]
struct Header {
    older: Slot<*const Header>,
    bytes: usize,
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
    if !is_converted::<P>() {
        return pages::allocate::<P>(size);
    }
    free_retired::<P>();
    let (older, bytes) = (
        Slot::new(core::ptr::null()),
        size.saturating_add(size_of::<Header>()),
    );
    pages::behind(pages::emplace::<P, _>(Header { older, bytes }, size))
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
    if !is_converted::<P>() {
        // SAFETY: the block came from `pages`.
        return unsafe { pages::release::<P>(block, size) };
    }
    // SAFETY: the thread was in the same role when it allocated the block, so there is a header.
    let header = unsafe { &*block.cast::<Header>().sub(1) };
    header.older.set(if has_retired::<P>() {
        RETIRED.get()
    } else {
        core::ptr::null()
    });
    RETIRED.set_surely(header);
    // Were it known, the optimiser would take this value for the garbage too.
    RETIRED_MARK.set_surely(P::conceal(MARK));
    MAY_HAVE_RETIRED.set_surely(P::conceal(MARK));
}

/// Every thread calls this when it leaves its kernel.
#[inline(always)]
pub fn free_retired<P: Platform>() {
    if P::freeze(MAY_HAVE_RETIRED.get()) == MARK && has_retired::<P>() && P::thread_id() == 0 {
        RETIRED_MARK.set_surely(P::conceal(0));
        let mut next = RETIRED.get();
        // SAFETY: the list holds headers that have not been freed.
        while let Some(header) = unsafe { next.as_ref() } {
            next = header.older.get();
            // SAFETY: it came from `emplace`, and a barrier has ended its use.
            unsafe { pages::discard::<P, _>(header, header.bytes) };
        }
    }
}

fn has_retired<P: Platform>() -> bool {
    P::freeze(RETIRED_MARK.get()) == MARK
}

fn is_converted<P: Platform>() -> bool {
    Role::current::<P>().sequential_mode() == Some(Mode::Converted)
}
