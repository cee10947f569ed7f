//! What the algorithms need from a GPU.

use core::ffi::c_char;

use crate::optimiser::Steering;

/// No GPU has larger blocks.
pub const MAX_BLOCK_SIZE: usize = 1024;
/// No GPU has wider warps.
pub const MAX_WARP_SIZE: usize = 64;

/// A set of lanes of one warp.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Lanes(pub u64);

impl Lanes {
    /// Lanes `0..count`, for a `count` from 1 to 64.
    pub fn first(count: u32) -> Self {
        Self(u64::MAX >> (64 - count))
    }

    /// Whether `lane`, which is in the set, is its first.
    pub fn start_at(self, lane: u32) -> bool {
        self.0 & ((1 << lane) - 1) == 0
    }
}

/// An integer that has atomic operations: `u32` or `u64`.
pub trait Word: Copy + Eq + Into<u64> {
    fn truncate(wide: u64) -> Self;

    /// Lanes exchange 32 bits at a time.
    #[inline(always)]
    fn by_halves<P: Platform>(self, exchange: impl Fn(u32) -> u32) -> Self {
        let low = exchange(self.into() as u32);
        if size_of::<Self>() == 4 {
            return Self::truncate(low.into());
        }
        Self::truncate(P::join(low, exchange((self.into() >> 32) as u32)))
    }
}

impl Word for u32 {
    fn truncate(wide: u64) -> Self {
        wide as u32
    }
}

impl Word for u64 {
    fn truncate(wide: u64) -> Self {
        wide
    }
}

/// One GPU as its calling thread sees it, and the build that the runtime is part of.
pub trait Platform: Steering {
    fn clang_major() -> u32;
    fn is_amd() -> bool;
    fn is_debug() -> bool;
    /// Whether this copy is linked once into a whole program, rather than into each source file.
    fn sees_whole_program() -> bool;

    fn thread_id() -> u32;
    fn block_size() -> u32;
    fn block_id() -> u32;
    fn grid_size() -> u32;
    /// Counts through all three dimensions of the block and the grid, wrapping.
    fn thread_id_in_grid() -> u32;
    /// Differs between launches. Its low bits count them, and its top bit is clear.
    fn launch_id() -> u64;
    fn warp_size() -> u32;
    /// The caller's lane, also in a block of several dimensions.
    fn hardware_lane() -> u32;
    /// If so, a lane that spins until another lane of its warp acts spins for ever.
    fn lanes_run_in_lockstep() -> bool;

    /// The lanes that happen to execute this call together.
    fn active_lanes() -> Lanes;
    /// Exactly `lanes` call this. It orders their memory accesses.
    fn sync_lanes(lanes: Lanes);
    /// Exactly `lanes` call this. Each learns whether all have voted true.
    fn all_agree(lanes: Lanes, vote: bool) -> bool;
    /// Exactly `lanes` call this. Each learns which have voted true.
    fn ballot(lanes: Lanes, vote: bool) -> Lanes;
    /// Exactly `lanes` call this. Each gets the `value` of lane `source`.
    fn shuffle(lanes: Lanes, value: u32, source: u32) -> u32;
    /// Exactly `lanes` call this. Each gets the `value` of the lane `delta` above it, or garbage.
    fn shuffle_down(lanes: Lanes, value: u32, delta: u32) -> u32;
    /// One instruction, where shifts would be four.
    fn join(low: u32, high: u32) -> u64;

    /// All threads of the block reach this very call. The compiler may drop a needless one.
    fn aligned_barrier();
    /// Waits for all threads of the block that have not left the kernel, wherever they call it.
    fn block_barrier();
    fn has_counted_barrier() -> bool;
    /// Waits for `threads / warp_size` warps, each with all lanes that have not left the kernel.
    fn counted_barrier(threads: u32);
    fn fence_block();
    fn fence_device();
    /// Orders accesses as the host sees them too.
    fn fence_system();
    /// One turn of a spin loop.
    fn pause();

    /// # Safety
    /// For this and the next three, all relaxed: `word` is valid, aligned and not on a stack.
    unsafe fn load<W: Word>(word: *mut W) -> W;
    unsafe fn store<W: Word>(word: *mut W, value: W);
    unsafe fn fetch_add<W: Word>(word: *mut W, value: W) -> W;
    /// Returns what `word` held.
    unsafe fn compare_exchange<W: Word>(word: *mut W, old: W, new: W) -> W;

    /// Whether `pointer` is into the stack, which is a different memory in each thread.
    fn is_private(pointer: *const u8) -> bool;
    fn is_shared(pointer: *const u8) -> bool;

    /// 16-byte aligned memory that all threads can use, or null.
    fn malloc(size: usize) -> *mut u8;
    /// # Safety
    /// `block` came from `malloc` and is not used again.
    unsafe fn free(block: *mut u8);
    /// Only on AMD. Null on a card; the emulator gives a block whose every access it checks.
    fn checked_block(size: usize) -> *mut u8;
    /// Returns the block's size. The emulator stops the kernel if that is no such block.
    fn free_checked_block(block: *mut u8) -> usize;
    /// # Safety
    /// `format` is a C string whose conversions match the 64-bit values at `arguments`.
    unsafe fn print(format: *const c_char, arguments: *const u64) -> i32;
    fn trap() -> !;
    /// The caller leaves the kernel. Not on AMD.
    fn exit_thread() -> !;
}
