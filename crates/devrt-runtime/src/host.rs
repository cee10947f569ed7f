//! A `Platform` for tests, with a host thread for each GPU thread. With 64 lanes it answers as
//! AMD's layer does, whose code cannot be run otherwise.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_char;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};
use std::sync::{Arc, Barrier, Mutex, PoisonError};
use std::{panic, thread};

use crate::barrier;
use crate::environment::Mode;
use crate::platform::{Lanes, Platform, Word};
use crate::role::Role;

pub const WARP_SIZES: [u32; 2] = [32, 64];

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub lanes: u32,
    pub threads: u32,
    pub block: u32,
    pub blocks: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meeting {
    Block,
    Counted(u32),
    Lanes { warp: u32, lanes: u64 },
}

struct Block {
    shape: Shape,
    meetings: Mutex<HashMap<Meeting, Arc<Barrier>>>,
    offered: Vec<AtomicU32>,
}

thread_local! {
    static PLACE: RefCell<Option<(Arc<Block>, u32)>> = const { RefCell::new(None) };
}

impl Shape {
    pub fn single(lanes: u32, threads: u32) -> Self {
        Self {
            lanes,
            threads,
            block: 0,
            blocks: 1,
        }
    }

    /// Runs `kernel` on each thread of the block. None may leave while others wait for the block.
    pub fn run(self, kernel: impl Fn() + Sync) {
        // Shared memory is static here, so blocks take turns.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let offered = (0..self.threads).map(|_| AtomicU32::new(0)).collect();
        let block = Arc::new(Block {
            shape: self,
            meetings: Mutex::default(),
            offered,
        });
        thread::scope(|scope| {
            for thread in 0..self.threads {
                let (block, kernel) = (block.clone(), &kernel);
                scope.spawn(move || {
                    PLACE.set(Some((block, thread)));
                    // The others would wait for this thread for ever.
                    if panic::catch_unwind(panic::AssertUnwindSafe(kernel)).is_err() {
                        std::process::abort();
                    }
                });
            }
        });
    }

    /// Runs `region` on a team of the block's first `size` threads.
    pub fn run_team(self, size: u32, region: impl Fn() + Sync) {
        self.run(|| {
            Role::start_kernel::<Host>(Mode::Spmd);
            barrier::form_team::<Host>(size, self.threads);
            Host::block_barrier();
            let is_whole = size == self.threads;
            if is_whole {
                Role::WHOLE_BLOCK
            } else {
                Role::PART_OF_BLOCK
            }
            .take::<Host>();
            if Host::thread_id() < size {
                region();
            }
        });
    }
}

fn place() -> (Arc<Block>, u32) {
    PLACE
        .with_borrow(Clone::clone)
        .expect("this is a GPU thread")
}

fn meet(meeting: Meeting, threads: u32) {
    let (block, _) = place();
    let mut meetings = block.meetings.lock().unwrap();
    let barrier = meetings
        .entry(meeting)
        .or_insert_with(|| Barrier::new(threads as usize).into())
        .clone();
    drop(meetings);
    barrier.wait();
}

/// Applies `change` atomically, and returns what the word held.
unsafe fn update<W: Word>(word: *mut W, change: impl Fn(u64) -> Option<u64>) -> W {
    W::truncate(if size_of::<W>() == 4 {
        // SAFETY: the caller vouches for the word, which has this width.
        let word = unsafe { AtomicU32::from_ptr(word.cast()) };
        let (Ok(old) | Err(old)) =
            word.try_update(Relaxed, Relaxed, |old| Some(change(old.into())? as u32));
        old.into()
    } else {
        // SAFETY: as above.
        let (Ok(old) | Err(old)) =
            unsafe { AtomicU64::from_ptr(word.cast()) }.try_update(Relaxed, Relaxed, change);
        old
    })
}

pub struct Host;

#[rustfmt::skip]
impl Platform for Host {
    fn clang_major() -> u32 { 22 }
    fn is_debug() -> bool { false }
    fn sees_whole_program() -> bool { false }
    fn thread_id() -> u32 { place().1 }
    fn block_size() -> u32 { place().0.shape.threads }
    fn block_id() -> u32 { place().0.shape.block }
    fn grid_size() -> u32 { place().0.shape.blocks }
    fn launch_id() -> u64 { 1 }
    fn warp_size() -> u32 { place().0.shape.lanes }
    fn lanes_run_in_lockstep() -> bool { Self::warp_size() == 64 }
    fn has_counted_barrier() -> bool { Self::warp_size() == 32 }
    fn allows_extra_arguments() -> bool { false }
    fn active_lanes() -> Lanes { Lanes(1 << (Self::thread_id() % Self::warp_size())) }
    fn join(low: u32, high: u32) -> u64 { u64::from(high) << 32 | u64::from(low) }
    fn aligned_barrier() { Self::block_barrier() }
    fn block_barrier() { meet(Meeting::Block, Self::block_size()) }
    fn counted_barrier(threads: u32) { meet(Meeting::Counted(threads), threads) }
    fn fence_block() { fence(SeqCst) }
    fn fence_device() { fence(SeqCst) }
    fn fence_system() { fence(SeqCst) }
    fn pause() { thread::yield_now() }
    fn is_private(_: *const u8) -> bool { false }
    fn is_shared(_: *const u8) -> bool { false }
    fn freeze(value: u32) -> u32 { value }
    fn expose(_: *const u8) {}
    fn forbid_spmd_conversion() {}
    unsafe fn assume(condition: bool) { assert!(condition) }
    fn conceal(value: u32) -> u32 { value }
    fn trap() -> ! { panic!("the kernel trapped") }

    /// There is no heap here: what the tests ask for must fit the pages.
    fn malloc(_: usize) -> *mut u8 { std::ptr::null_mut() }
    unsafe fn free(_: *mut u8) { unreachable!("nothing was allocated") }
    unsafe fn print(_: *const c_char, _: *const u64) -> i32 { -1 }

    fn sync_lanes(lanes: Lanes) {
        assert!(lanes.0 & Self::active_lanes().0 != 0, "the caller is not among the lanes");
        let warp = Self::thread_id() / Self::warp_size();
        meet(Meeting::Lanes { warp, lanes: lanes.0 }, lanes.0.count_ones());
    }

    fn shuffle(lanes: Lanes, value: u32, source: u32) -> u32 {
        let (block, thread) = place();
        block.offered[thread as usize].store(value, Relaxed);
        Self::sync_lanes(lanes);
        let is_present = source < block.shape.lanes && lanes.0 >> source & 1 != 0;
        let source = thread - thread % block.shape.lanes + source;
        let fetched = if is_present { block.offered[source as usize].load(Relaxed) } else { 0xdead_beef };
        Self::sync_lanes(lanes);
        fetched
    }

    fn shuffle_down(lanes: Lanes, value: u32, delta: u32) -> u32 {
        Self::shuffle(lanes, value, Self::thread_id() % Self::warp_size() + delta)
    }

    unsafe fn load<W: Word>(word: *mut W) -> W {
        // SAFETY: the contract is the caller's.
        unsafe { update(word, |_| None) }
    }

    unsafe fn store<W: Word>(word: *mut W, value: W) {
        // SAFETY: the contract is the caller's.
        unsafe { update(word, |_| Some(value.into())) };
    }

    unsafe fn fetch_add<W: Word>(word: *mut W, value: W) -> W {
        // SAFETY: the contract is the caller's.
        unsafe { update(word, |old| Some(old.wrapping_add(value.into()))) }
    }

    unsafe fn compare_exchange<W: Word>(word: *mut W, old: W, new: W) -> W {
        // SAFETY: the contract is the caller's.
        unsafe { update(word, |found| (found == old.into()).then_some(new.into())) }
    }
}
