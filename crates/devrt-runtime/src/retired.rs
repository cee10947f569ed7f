//! Memory for the locals of a converted kernel's sequential code, which is freed late.
//!
//! Thread 0 releases such a local while other threads may still read it. So it is only retired
//! then, and freed after the next barrier: at the next allocation, or at the kernel's end.
//!
//! The optimiser takes shared memory's garbage for any value that suits it, and deletes stores whose
//! reader it does not see. Hence the marks are concealed values, and all stores are sure ones.

use crate::pages;
use crate::platform::Platform;
use crate::storage::Slot;

const MARK: u32 = 0x7a6e_5c00;

// A converted kernel's sequential code is all in one source file, so these need not be common, and
// cost nothing in a file that never writes them.
placed! {
    "shared" static RETIRED: Slot<*const Header>;
    /// `MARK` while `RETIRED` is valid.
    "shared" static RETIRED_MARK: Slot<u32>;
    /// Never cleared, so that in a kernel that retires nothing, `free_all` has no store and goes.
    "shared" static MAY_HAVE_RETIRED: Slot<u32>;
}

/// Precedes each local.
#[repr(C, align(16))]
struct Header {
    older: Slot<*const Header>,
    bytes: usize,
}

#[inline(always)]
pub fn allocate<P: Platform>(size: usize) -> *mut u8 {
    free_all::<P>();
    let header = Header {
        older: Slot::new(core::ptr::null()),
        bytes: size.saturating_add(size_of::<Header>()),
    };
    pages::behind(pages::emplace::<P, _>(header, size))
}

/// # Safety
/// `block` came from `allocate`, and is not used after the next barrier.
#[inline(always)]
pub unsafe fn retire<P: Platform>(block: *mut u8) {
    // SAFETY: `allocate` put a header there.
    let header = unsafe { &*block.cast::<Header>().sub(1) };
    header.older.set(if has_any::<P>() {
        RETIRED.get()
    } else {
        core::ptr::null()
    });
    RETIRED.set_surely(header);
    RETIRED_MARK.set_surely(P::conceal(MARK));
    MAY_HAVE_RETIRED.set_surely(P::conceal(MARK));
}

/// Every thread calls this when it leaves its kernel.
#[inline(always)]
pub fn free_all<P: Platform>() {
    if P::freeze(MAY_HAVE_RETIRED.get()) == MARK && has_any::<P>() && P::thread_id() == 0 {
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

fn has_any<P: Platform>() -> bool {
    P::freeze(RETIRED_MARK.get()) == MARK
}
