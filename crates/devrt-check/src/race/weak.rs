//! Lets a relaxed load return the value from before the last atomic write.
//!
//! The memory model allows that unless the write happens before the load, the reader has seen it
//! already, or sequential fences lie between. To be safe, a write counts as seen by all once any
//! thread has seen it, and as fenced once any thread of the launch has made such a fence.

use devrt_emulator::observe::AccessedAtomically;
use fastrand::Rng;

use super::clocks::Clocks;
use super::hash::Map;
use super::view::Time;

/// The most loads that miss one write. A thread that spins must see it long before the emulator
/// takes it for stuck.
const LONGEST_DELAY: u8 = 48;
/// A table that grows past this starts anew, so that a histogram does not double its memory.
const MOST_WRITES: usize = 1 << 16;

struct Write {
    values: [u64; 2],
    size: u8,
    writer: (u64, usize, Time),
    sequential_fences: u64,
    delay: u8,
}

/// By address.
#[derive(Default)]
pub struct LastWrites(Map<Write>);

/// A thread at one of its atomic accesses.
pub struct Accessor<'a> {
    pub event: &'a AccessedAtomically<'a>,
    pub thread: usize,
    pub clocks: &'a Clocks,
    /// How many the launch has made.
    pub sequential_fences: u64,
}

impl LastWrites {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn write(&mut self, by: &Accessor, random: &mut Rng) {
        if self.0.len() >= MOST_WRITES {
            self.clear();
        }
        // One write in four is seen at once.
        let delay = random.u8(..LONGEST_DELAY * 4 / 3);
        let write = Write {
            values: [by.event.old, by.event.new],
            size: by.event.access.size,
            writer: (by.clocks.block, by.thread, by.clocks.now),
            sequential_fences: by.sequential_fences,
            delay: delay.saturating_sub(LONGEST_DELAY / 3),
        };
        self.0.insert(by.event.address, write);
    }

    /// The older value, if the load is to get it.
    pub fn read(&mut self, by: &Accessor, is_relaxed: bool) -> Option<u64> {
        let write = self.0.get_mut(&by.event.address)?;
        let ([older, latest], (block, writer, time)) = (write.values, write.writer);
        let may_miss = is_relaxed
            && write.delay > 0
            && (write.size, latest) == (by.event.access.size, by.event.old)
            && write.sequential_fences == by.sequential_fences
            && !by.clocks.knows(by.thread, block, writer, time);
        if may_miss {
            write.delay -= 1;
            return Some(older);
        }
        self.0.remove(&by.event.address);
        None
    }
}
