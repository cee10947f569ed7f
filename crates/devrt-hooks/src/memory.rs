//! The host's own memory: what is allocated in it, and who reads bytes that are out of date.

use std::ops::Range;
use std::sync::Arc;

/// What the preloaded library knows of the host's memory.
pub trait HostMemory: Sync {
    /// There is room for one.
    fn listen(&self, listener: Arc<dyn MemoryListener>);

    /// Opens the watched pages, but for those deep in large arrays, until this thread calls
    /// [`Self::resume`]. Pauses nest.
    fn pause(&self);

    fn resume(&self);

    /// Forgets a range, and begins a pause in which it is open, until [`Self::copied`].
    fn copying(&self, range: Range<u64>);

    fn copied(&self, range: Range<u64>);

    /// Only during a pause. Of the bytes in `written`, watches those in `stale` and no others.
    fn watch(&self, bytes: &StaleBytes);

    /// Only during a pause. Watches for [uses](MemoryListener::used_unwritten) of a part of a mapping.
    fn watch_unwritten(&self, range: Range<u64>, mapping: Range<u64>);

    /// Leaves the stale bytes in `range` watched.
    fn forget_unwritten(&self, range: Range<u64>);

    /// Of the bytes in `range`, goes on watching only those in the bitmap, which may be short.
    fn narrow(&self, range: Range<u64>, stale: &[u64]);

    fn forget(&self, range: Range<u64>);

    /// The mapping of these bytes has ended, so the program is free to use them for anything.
    fn dropped(&self, range: Range<u64>);

    /// Whether other threads of the program may be running beside this one.
    fn has_company(&self) -> bool;

    /// The block of the heap that holds an address: a live one if there is one.
    fn block_holding(&self, address: u64) -> Option<Block>;

    /// The frames of this thread, from the innermost outwards.
    fn frames(&self) -> Vec<CallFrame>;
}

/// Each method may be called on any thread.
pub trait MemoryListener: Send + Sync {
    /// Called during a pause, before [`Self::read_stale`]. Returns whether the byte was only taken to
    /// be stale, and the watch has been [narrowed](HostMemory::narrow).
    fn make_exact(&self, address: u64) -> bool;

    /// Called during a pause, with the address of the instruction and then of each call that led
    /// to it. It should [forget](HostMemory::forget) what it has heard enough of.
    fn read_stale(&self, address: u64, code: &[u64]);

    /// The same for a load of nothing but unwritten bytes, whose value is more than copied.
    fn used_unwritten(&self, address: u64, code: &[u64]);

    /// Called inside `free` and its kin, so it should seldom lock or allocate.
    fn freed(&self, range: Range<u64>);

    /// An address in the driver's library, whose threads are not the program's.
    fn code(&self) -> u64;
}

/// Bit `i % 64` of word `i / 64` stands for the byte at `range.start + i`.
pub struct StaleBytes<'a> {
    pub range: Range<u64>,
    pub written: &'a [u64],
    pub stale: &'a [u64],
    /// All of the mapping that `range` is part of.
    pub mapping: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Exactly as long as the program asked for.
    pub range: Range<u64>,
    pub is_freed: bool,
}

#[derive(Clone, Debug)]
pub struct CallFrame {
    /// A byte of the call that it is making.
    pub code: u64,
    /// From its stack pointer to its return address, which is left out.
    pub range: Range<u64>,
    /// What `rbp` holds.
    pub frame_pointer: u64,
}
