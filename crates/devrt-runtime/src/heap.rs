//! `malloc` and `free` for AMD, whose driver has none.
//!
//! Blocks are powers of two, cut from a static arena and then kept in one list per size. No lock is
//! taken, since a lane cannot wait for another of its wave.
//!
//! The emulator cannot see where a block of the arena ends. So there the program gets one of the
//! emulator's own instead, while the arena's is set aside: it fills up just as on a card.

use crate::platform::Platform;
use crate::storage::Slot;

const ARENA_BYTES: usize = 64 << 20;
const CLASSES: usize = (ARENA_BYTES / size_of::<Header>()).ilog2() as usize + 1;

/// Precedes each block. Positions and sizes are counted in headers.
#[repr(C, align(16))]
struct Header {
    class: Slot<u32>,
    /// While the block is on a list: the next one's position plus one, or zero.
    next: Slot<u32>,
}

/// The low half as `Header::next`. The high half counts changes, so no stale update succeeds.
type List = Slot<u64>;

#[repr(C)]
pub struct Heap<const HEADERS: usize> {
    arena: [Header; HEADERS],
    free: [List; CLASSES],
    /// By the class that was asked for.
    set_aside: [List; CLASSES],
    used: Slot<u32>,
}

placed! {
    "common" static HEAP: Heap<{ ARENA_BYTES / size_of::<Header>() }>;
}

pub fn allocate<P: Platform>(size: usize) -> *mut u8 {
    HEAP.allocate::<P>(size)
}

pub fn release<P: Platform>(block: *mut u8) {
    HEAP.release::<P>(block);
}

impl<const HEADERS: usize> Heap<HEADERS> {
    fn allocate<P: Platform>(&self, size: usize) -> *mut u8 {
        if size > (HEADERS - 1) * size_of::<Header>() {
            return core::ptr::null_mut();
        }
        let class = class_of(size);
        let mut found = (self.pop::<P>(&self.free[class])).or_else(|| self.cut::<P>(class));
        // With the arena used up, a larger free block is better than none.
        for larger in class + 1..CLASSES {
            if found.is_none() {
                found = self.pop::<P>(&self.free[larger]);
            }
        }
        let Some(position) = found else {
            return core::ptr::null_mut();
        };
        let checked = P::checked_block(size);
        if !checked.is_null() {
            self.push::<P>(&self.set_aside[class], position);
            return checked;
        }
        let block = self.arena.as_ptr().wrapping_add(position + 1);
        block.cast_mut().cast()
    }

    fn cut<P: Platform>(&self, class: usize) -> Option<usize> {
        loop {
            let used = self.used.load::<P>();
            let end = used + 1 + (1 << class);
            if end as usize > HEADERS {
                return None;
            }
            if self.used.replace::<P>(used, end) {
                self.arena[used as usize].class.set(class as u32);
                return Some(used as usize);
            }
        }
    }

    fn release<P: Platform>(&self, block: *mut u8) {
        if block.is_null() {
            return;
        }
        let offset = block.addr().wrapping_sub(self.arena.as_ptr().addr());
        let position = if offset < size_of_val(&self.arena) {
            Some(offset / size_of::<Header>() - 1)
        } else {
            self.pop::<P>(&self.set_aside[class_of(P::free_checked_block(block))])
        };
        if let Some(position) = position {
            let class = self.arena[position].class.get() as usize;
            self.push::<P>(&self.free[class], position);
        }
    }

    fn pop<P: Platform>(&self, list: &List) -> Option<usize> {
        loop {
            let head = list.load::<P>();
            let position = (head as u32).checked_sub(1)? as usize;
            P::fence_device();
            if list.replace::<P>(head, changed(head, self.arena[position].next.load::<P>())) {
                return Some(position);
            }
        }
    }

    fn push<P: Platform>(&self, list: &List, position: usize) {
        loop {
            let head = list.load::<P>();
            self.arena[position].next.store::<P>(head as u32);
            P::fence_device();
            if list.replace::<P>(head, changed(head, position as u32 + 1)) {
                return;
            }
        }
    }
}

fn class_of(size: usize) -> usize {
    let headers = size.max(1).div_ceil(size_of::<Header>());
    headers.next_power_of_two().ilog2() as usize
}

fn changed(head: u64, first: u32) -> u64 {
    (head | u64::from(u32::MAX)).wrapping_add(1) | u64::from(first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{Card, Host, Shape};

    fn heap<const HEADERS: usize>() -> Box<Heap<HEADERS>> {
        // SAFETY: a heap is integers only, and starts zeroed on a GPU too.
        Box::new(unsafe { core::mem::zeroed() })
    }

    #[test]
    fn blocks_held_at_once_never_overlap() {
        let heap = heap::<4096>();
        Shape::single(Card::Instinct, 16).run(|| {
            for round in 0..200 {
                let (size, mark) = (1 + (round * 37) % 300, Host::thread_id() as u8);
                let block = heap.allocate::<Host>(size);
                assert!(!block.is_null() && block.addr().is_multiple_of(16));
                // SAFETY: the block was just allocated with this size.
                let bytes = unsafe { core::slice::from_raw_parts_mut(block, size) };
                bytes.fill(mark);
                Host::block_barrier();
                assert!(bytes.iter().all(|&byte| byte == mark));
                heap.release::<Host>(block);
            }
        });
    }

    #[test]
    fn a_full_heap_gives_null_until_something_is_freed() {
        let heap = heap::<40>();
        Shape::single(Card::Instinct, 1).run(|| {
            assert!(heap.allocate::<Host>(usize::MAX).is_null());
            let large = heap.allocate::<Host>(512);
            assert!(!large.is_null() && heap.allocate::<Host>(128).is_null());
            heap.release::<Host>(large);
            assert_eq!(heap.allocate::<Host>(128), large);
        });
    }
}
