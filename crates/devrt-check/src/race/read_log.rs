//! Puts off the work on reads of an allocation until something writes it, which mostly nothing does.
//!
//! A host thread logs the reads of its block, with loops and neighbouring warps as one entry. It
//! hands them to their allocations before anything could order them with another host thread's
//! writes: when the block pauses, or releases to other blocks. The first write then enters them
//! all in the shadow, and later reads go there directly.

use std::sync::Arc;

use super::footprint::Footprint;
use super::record::{Record, Stamp};
use super::shadow::Shadow;
use super::view::Time;

/// A host thread hands its reads over when it has this many entries, or of this many allocations.
const MOST_ENTRIES: usize = 4096;
const MOST_ALLOCATIONS: usize = 16;
const OPEN_ENTRIES: usize = 256;

/// `count` reads by one instruction, each moved from the last by as many bytes and threads.
#[derive(Clone, Copy)]
pub struct Reads {
    pub stamp: Stamp,
    first: Footprint,
    time: Time,
    /// The block's [`floor`](super::clocks::Clocks::floor) at that time.
    pub floor: Time,
    count: u32,
    byte_shift: i32,
    thread_shift: i16,
    /// In [`ReadLog::shadows`].
    allocation: u8,
}

impl Reads {
    #[inline(always)]
    fn at(&self, turn: u32) -> Footprint {
        let bytes = i64::from(self.byte_shift) * i64::from(turn);
        let threads = self.thread_shift.wrapping_mul(turn as i16);
        Footprint {
            start: self.first.start.wrapping_add_signed(bytes),
            thread: self.first.thread.wrapping_add_signed(threads),
            ..self.first
        }
    }

    #[inline(always)]
    fn extend(&mut self, next: &Footprint) -> bool {
        let first = &self.first;
        if (first.lanes, first.step, first.element) != (next.lanes, next.step, next.element) {
            return false;
        }
        if self.count == 1 {
            self.byte_shift = next.start.wrapping_sub(first.start) as i32;
            self.thread_shift = next.thread.wrapping_sub(first.thread) as i16;
        }
        let expected = self.at(self.count);
        let fits = (expected.start, expected.thread) == (next.start, next.thread);
        let is_repeat = (self.byte_shift, self.thread_shift) == (0, 0) && self.count > 1;
        let has_room = self.count < u32::MAX;
        self.count += u32::from(fits && has_room && !is_repeat);
        fits && has_room
    }

    /// Calls `visit` with an address in each chunk, and the record for it.
    pub fn each_record(&self, mut visit: impl FnMut(u64, Record)) {
        for turn in 0..self.count {
            self.at(turn).each_record(self.stamp, self.time, &mut visit);
        }
    }
}

/// That of one host thread.
pub struct ReadLog {
    entries: Vec<Reads>,
    shadows: Vec<Arc<Shadow>>,
    /// By instruction and first lane: the entry that the next such read may extend.
    open: [u16; OPEN_ENTRIES],
}

impl ReadLog {
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            shadows: Vec::new(),
            open: [0; OPEN_ENTRIES],
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.entries.len() >= MOST_ENTRIES || self.shadows.len() >= MOST_ALLOCATIONS
    }

    #[inline(always)]
    pub fn has_reads_of(&self, shadow: &Arc<Shadow>) -> bool {
        self.shadows.iter().any(|it| Arc::ptr_eq(it, shadow))
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        shadow: &Arc<Shadow>,
        stamp: Stamp,
        read: Footprint,
        [time, floor]: [Time; 2],
    ) {
        let place = (stamp.site() as usize * 3 + usize::from(read.thread % 32) * 41) % OPEN_ENTRIES;
        if let Some(open) = self.entries.get_mut(usize::from(self.open[place]))
            && (open.stamp, open.time) == (stamp, time)
            && Arc::ptr_eq(&self.shadows[usize::from(open.allocation)], shadow)
            && open.extend(&read)
        {
            return;
        }
        let known = self.shadows.iter().position(|it| Arc::ptr_eq(it, shadow));
        let allocation = known.unwrap_or_else(|| {
            self.shadows.push(shadow.clone());
            self.shadows.len() - 1
        });
        self.open[place] = self.entries.len() as u16;
        self.entries.push(Reads {
            stamp,
            first: read,
            time,
            floor,
            count: 1,
            byte_shift: 0,
            thread_shift: 0,
            allocation: allocation as u8,
        });
    }

    /// Calls `refused` with the reads of allocations that have been written meanwhile, or with all
    /// if a copy runs beside the launch.
    pub fn hand_over(
        &mut self,
        settled_blocks: u64,
        has_copies: bool,
        mut refused: impl FnMut(&Shadow, &Reads),
    ) {
        for (allocation, shadow) in (0..).zip(self.shadows.drain(..)) {
            let reads = self.entries.iter().filter(|it| it.allocation == allocation);
            if has_copies || !shadow.put_off(reads.clone(), settled_blocks) {
                reads.for_each(|reads| refused(&shadow, reads));
            }
        }
        self.entries.clear();
    }
}
