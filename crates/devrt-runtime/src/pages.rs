//! Memory that all threads can reach, for tasks and the like. Small requests get a page from a
//! static pool for one atomic; `malloc`, which is slow on a GPU, serves the rest.

use crate::debug;
use crate::platform::Platform;
use crate::storage::Slot;

pub const PAGE_SIZE: usize = 256;
pub const PAGE_COUNT: usize = 8192;
/// Threads start at neighbouring pages, so each further try is far from the last.
const PROBE_STEP: usize = 2477;
const PROBES: usize = 12;

#[repr(C, align(256))]
struct Page(Slot<[u8; PAGE_SIZE]>);

placed! {
    "common" static PAGES: [Page; PAGE_COUNT];
    "common" static PAGE_IS_TAKEN: [Slot<u32>; PAGE_COUNT];
}

/// The number of a page that is now the caller's, found within `probes` tries.
#[inline(always)]
pub fn claim<P: Platform>(mut probes: usize) -> Option<usize> {
    let mut number = P::block_id()
        .wrapping_mul(P::block_size())
        .wrapping_add(P::thread_id());
    while probes > 0 {
        number %= PAGE_COUNT as u32;
        if PAGE_IS_TAKEN[number as usize].replace::<P>(0, 1) {
            P::fence_device();
            return Some(number as usize);
        }
        number += PROBE_STEP as u32;
        probes -= 1;
    }
    None
}

pub fn page(number: usize) -> *mut u8 {
    PAGES[number % PAGE_COUNT].0.address().cast()
}

/// At least 16-byte aligned. Stops the kernel rather than return null.
#[inline(never)]
pub fn allocate<P: Platform>(size: usize) -> *mut u8 {
    if size <= PAGE_SIZE
        && let Some(number) = claim::<P>(PROBES)
    {
        return page(number);
    }
    debug::report::<P>(
        debug::Kind::Allocations,
        c"heap allocation, bytes",
        size as u64,
    );
    let block = P::malloc(size.max(1));
    if block.is_null() {
        debug::fail::<P>(c"out of memory for shared locals or tasks: raise LIBOMPTARGET_HEAP_SIZE");
    }
    block
}

/// # Safety
/// `block` came from `allocate(size)` or is a claimed page, and is not used again.
#[inline(never)]
pub unsafe fn release<P: Platform>(block: *mut u8, size: usize) {
    let number = block.addr().wrapping_sub(page(0).addr()) / PAGE_SIZE;
    if size <= PAGE_SIZE && number < PAGE_COUNT {
        P::fence_device();
        PAGE_IS_TAKEN[number].store::<P>(0);
    } else {
        // SAFETY: what is not a page came from `malloc`.
        unsafe { P::free(block) };
    }
}

/// Moves `value` to new memory that has `extra` bytes `behind` it, until `discard`.
#[inline(always)]
pub fn emplace<P: Platform, T>(value: T, extra: usize) -> &'static T {
    let block = allocate::<P>(size_of::<T>().saturating_add(extra)).cast::<T>();
    // SAFETY: the block is new, large enough, and aligned for every type in this crate.
    unsafe {
        block.write(value);
        &*block
    }
}

/// A copy of `items` that lasts until it is given to `discard_copy`.
#[inline(always)]
pub fn copy<P: Platform, T: Copy>(items: &[T]) -> &'static [T] {
    if items.is_empty() {
        return &[];
    }
    let first = allocate::<P>(size_of_val(items)).cast::<T>();
    for (index, &item) in items.iter().enumerate() {
        // SAFETY: there is room for all items.
        unsafe { first.add(index).write(item) };
    }
    // SAFETY: they have all been written.
    unsafe { core::slice::from_raw_parts(first, items.len()) }
}

/// # Safety
/// `items` is empty or came from `copy`, and is not used again.
#[inline(always)]
pub unsafe fn discard_copy<P: Platform, T>(items: &[T]) {
    if let Some(first) = items.first() {
        // SAFETY: the contract is the caller's.
        unsafe { discard::<P, _>(first, size_of_val(items)) };
    }
}

/// The extra bytes of a value from `emplace`.
pub fn behind<T>(value: &T) -> *mut u8 {
    core::ptr::from_ref(value).wrapping_add(1).cast_mut().cast()
}

/// # Safety
/// `value` came from `emplace`, takes `size` bytes with its extra ones, and is not used again.
#[inline(always)]
pub unsafe fn discard<P: Platform, T>(value: &T, size: usize) {
    // SAFETY: the contract is the caller's.
    unsafe { release::<P>(core::ptr::from_ref(value).cast_mut().cast(), size) }
}
