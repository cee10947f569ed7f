//! A `Platform` for tests, with a host thread for each GPU thread. It answers as the C layer does
//! for each kind of `Card`, and `schedule` runs its lanes as that card may.

mod schedule;

use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{self, Location};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use self::schedule::{Meeting, Schedule};
use crate::environment::Mode;
use crate::optimiser::Steering;
use crate::outlined::Function;
use crate::platform::{Lanes, Platform, Word};
use crate::role::{self, Role};
use crate::{barrier, loop_ring};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Card {
    /// NVIDIA from sm_70 on, without LTO.
    Volta,
    /// NVIDIA before sm_70, without LTO.
    Pascal,
    /// AMD with waves of 64 lanes. Its code is always linked as a whole program.
    Instinct,
}

impl Card {
    pub const ALL: [Self; 3] = [Self::Volta, Self::Pascal, Self::Instinct];
    pub const IN_LOCKSTEP: [Self; 2] = [Self::Pascal, Self::Instinct];

    fn lanes(self) -> u32 {
        if self == Self::Instinct { 64 } else { 32 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub card: Card,
    pub threads: u32,
    pub block: u32,
    pub blocks: u32,
}

struct Block {
    shape: Shape,
    schedule: Schedule,
    offered: Vec<AtomicU32>,
}

thread_local! {
    static PLACE: RefCell<Option<(Arc<Block>, u32)>> = const { RefCell::new(None) };
}

impl Shape {
    pub fn single(card: Card, threads: u32) -> Self {
        Self {
            card,
            threads,
            block: 0,
            blocks: 1,
        }
    }

    /// Runs `kernel` on each thread of the block, and panics as the first of them does.
    pub fn run(self, kernel: impl Fn() + Sync) {
        // Shared memory is static here, so blocks take turns, and each finds what the last left.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let in_lockstep = Card::IN_LOCKSTEP.contains(&self.card);
        let block = Arc::new(Block {
            shape: self,
            schedule: Schedule::new(self.threads, self.card.lanes(), in_lockstep),
            offered: (0..self.threads).map(|_| AtomicU32::new(0)).collect(),
        });
        thread::scope(|scope| {
            for thread in 0..self.threads {
                let (block, kernel) = (block.clone(), &kernel);
                scope.spawn(move || {
                    PLACE.set(Some((block.clone(), thread)));
                    block.schedule.run(thread, panic::AssertUnwindSafe(kernel));
                });
            }
        });
        if let Some(failure) = block.schedule.failure() {
            panic::resume_unwind(failure);
        }
    }

    /// Runs `region` on a team of the block's first `size` threads.
    pub fn run_team(self, size: u32, region: impl Fn() + Sync) {
        self.run(|| {
            loop_ring::start_kernel();
            role::current::start_kernel::<Host>(Mode::Spmd);
            barrier::form_team::<Host>(size, self.threads);
            Host::aligned_barrier();
            let member = match size == self.threads {
                true => Role::WHOLE_BLOCK,
                false => Role::PART_OF_BLOCK,
            };
            member.enter_together::<Host>();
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

fn card() -> Card {
    place().0.shape.card
}

fn meet(meeting: Meeting) {
    let (block, thread) = place();
    block.schedule.meet(thread, meeting);
}

fn fence() {
    let (block, thread) = place();
    block.schedule.fence(thread);
}

/// Applies `change` atomically, and returns what the word held. Other threads may run next.
unsafe fn update<W: Word>(word: *mut W, change: impl Fn(u64) -> Option<u64>) -> W {
    let old = if size_of::<W>() == 4 {
        // SAFETY: the caller vouches for the word, which has this width.
        let word = unsafe { AtomicU32::from_ptr(word.cast()) };
        let (Ok(old) | Err(old)) =
            word.try_update(Relaxed, Relaxed, |old| Some(change(old.into())? as u32));
        old.into()
    } else {
        // SAFETY: as above.
        let word = unsafe { AtomicU64::from_ptr(word.cast()) };
        let (Ok(old) | Err(old)) = word.try_update(Relaxed, Relaxed, change);
        old
    };
    let (block, thread) = place();
    block.schedule.step(thread);
    W::truncate(old)
}

pub struct Host;

#[rustfmt::skip]
impl Steering for Host {
    fn freeze(value: u32) -> u32 { value }
    unsafe fn assume(condition: bool) { assert!(condition, "the optimiser was told a lie") }
    fn black_box(value: u32) -> u32 { value }
    fn escape(_: *const u8) {}
    fn unknown_effect() {}
    fn mask_address(function: Function, _: u64) -> Function { function }
}

#[rustfmt::skip]
impl Platform for Host {
    fn clang_major() -> u32 { 22 }
    fn is_amd() -> bool { card() == Card::Instinct }
    fn is_debug() -> bool { false }
    fn sees_whole_program() -> bool { card() == Card::Instinct }
    fn thread_id() -> u32 { place().1 }
    fn block_size() -> u32 { place().0.shape.threads }
    fn block_id() -> u32 { place().0.shape.block }
    fn grid_size() -> u32 { place().0.shape.blocks }
    fn thread_id_in_grid() -> u32 { Self::block_id() * Self::block_size() + Self::thread_id() }
    fn launch_id() -> u64 { 1 }
    fn warp_size() -> u32 { card().lanes() }
    fn hardware_lane() -> u32 { Self::thread_id() % Self::warp_size() }
    fn lanes_run_in_lockstep() -> bool { Card::IN_LOCKSTEP.contains(&card()) }
    fn has_counted_barrier() -> bool { card() != Card::Instinct }
    fn join(low: u32, high: u32) -> u64 { u64::from(high) << 32 | u64::from(low) }
    fn aligned_barrier() { Self::block_barrier() }
    fn block_barrier() { meet(Meeting::Block) }
    fn counted_barrier(threads: u32) { meet(Meeting::Counted(threads)) }
    fn fence_block() { fence() }
    fn fence_device() { fence() }
    fn fence_system() { fence() }
    fn is_private(_: *const u8) -> bool { false }
    fn is_shared(_: *const u8) -> bool { false }
    fn trap() -> ! { panic!("the kernel trapped") }
    fn exit_thread() -> ! { panic!("no test here has workers to dismiss") }

    /// There is no heap here: what the tests ask for must fit the pool.
    fn malloc(_: usize) -> *mut u8 { std::ptr::null_mut() }
    unsafe fn free(_: *mut u8) { unreachable!("nothing was allocated") }
    fn checked_block(_: usize) -> *mut u8 { std::ptr::null_mut() }
    fn free_checked_block(_: *mut u8) -> usize { unreachable!("none was given") }
    unsafe fn print(_: *const c_char, _: *const u64) -> i32 { -1 }

    fn pause() {
        let (block, thread) = place();
        block.schedule.spin(thread);
    }

    #[track_caller]
    fn active_lanes() -> Lanes {
        let (block, thread) = place();
        Lanes(block.schedule.converge(thread, Location::caller()))
    }

    fn sync_lanes(lanes: Lanes) {
        let (warp, lane) = (Self::thread_id() / Self::warp_size(), Self::thread_id() % Self::warp_size());
        assert!(lanes.0 >> lane & 1 != 0, "the caller is not among the lanes");
        meet(Meeting::Lanes { warp, lanes: lanes.0 });
    }

    fn all_agree(lanes: Lanes, vote: bool) -> bool {
        Self::ballot(lanes, vote) == lanes
    }

    fn ballot(lanes: Lanes, vote: bool) -> Lanes {
        let ((block, thread), width) = (place(), Self::warp_size());
        block.offered[thread as usize].store(vote.into(), Relaxed);
        Self::sync_lanes(lanes);
        let votes = (0..width).zip(&block.offered[(thread - thread % width) as usize..]);
        let votes: u64 = votes.map(|(lane, vote)| u64::from(vote.load(Relaxed) != 0) << lane).sum();
        Self::sync_lanes(lanes);
        Lanes(votes & lanes.0)
    }

    fn shuffle(lanes: Lanes, value: u32, source: u32) -> u32 {
        let ((block, thread), width) = (place(), Self::warp_size());
        block.offered[thread as usize].store(value, Relaxed);
        Self::sync_lanes(lanes);
        let is_present = source < width && lanes.0 >> source & 1 != 0;
        let source = thread - thread % width + source;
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
