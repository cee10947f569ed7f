//! Locks, for `critical`, the user and the runtime itself. They exclude across the whole device.
//!
//! Where lanes run in lockstep, a lane that waits for a lock keeps its holder from running, if that
//! is in the same warp. Clang's code for `critical` has the lanes take turns, and so does
//! `Lock::with` for the runtime. For the code between `omp_set_lock` and `omp_unset_lock` only the
//! plugin can, with `turns`. Without it the kernel stops with a message instead of hanging.

use crate::platform::Platform;
use crate::storage::Slot;
use crate::task::scope;
use crate::turns::Stop;
use crate::{debug, mapping, optimiser};

/// When it is held: its owner's key, where that matters, and below it a count.
#[repr(transparent)]
pub struct Lock(Slot<u64>);

const COUNT_BITS: u32 = 16;
const COUNT: u64 = (1 << COUNT_BITS) - 1;
/// The count of a lock of the program's that is held once. By this `devrt run --check` tells such
/// locks, which in OpenMP exclude only within a team, from the runtime's own.
const OPENMP_LOCK: u64 = 0x4c4b;
/// That of the runtime's own, and the least that the low half of a held lock can be. Programs map
/// locks that they initialised on the host, which leaves a small number there and the rest unset.
const HELD: u64 = 0x4000;
/// The compiler may have laid the code out so that the holder does run, so a lane is patient.
const HOPELESS_TURNS: u32 = 1 << 20;

impl Lock {
    pub fn initialise<P: Platform>(&self) {
        optimiser::forbid_spmd_conversion::<P>();
        self.0.set(0);
    }

    /// A lock that no other thread sees may be on the stack, which has no atomics.
    fn is_private<P: Platform>(&self) -> bool {
        P::is_private(self.0.address().cast())
    }

    fn state<P: Platform>(&self) -> u64 {
        optimiser::forbid_spmd_conversion::<P>();
        if self.is_private::<P>() {
            self.0.get()
        } else {
            self.0.load::<P>()
        }
    }

    fn set_state<P: Platform>(&self, state: u64) {
        optimiser::forbid_spmd_conversion::<P>();
        if self.is_private::<P>() {
            self.0.set(state)
        } else {
            self.0.store::<P>(state)
        }
    }

    fn try_take<P: Platform>(&self, state: u64) -> bool {
        let old = self.state::<P>();
        if is_held(old) {
            return false;
        }
        if self.is_private::<P>() {
            self.0.set(state);
        } else if !self.0.replace::<P>(old, state) {
            return false;
        }
        P::fence_device();
        true
    }

    pub fn try_acquire<P: Platform>(&self) -> bool {
        self.try_acquire_as::<P>(OPENMP_LOCK)
    }

    fn try_acquire_as<P: Platform>(&self, count: u64) -> bool {
        let owner = if P::lanes_run_in_lockstep() {
            thread_as_owner::<P>()
        } else {
            0
        };
        self.try_take::<P>(owner | count)
    }

    pub fn acquire<P: Platform>(&self) {
        self.acquire_as::<P>(OPENMP_LOCK)
    }

    pub fn acquire_for_runtime<P: Platform>(&self) {
        self.acquire_as::<P>(HELD)
    }

    fn acquire_as<P: Platform>(&self, count: u64) {
        let mut turns = 0;
        while !self.try_acquire_as::<P>(count) {
            turns = self.wait::<P>(turns);
        }
    }

    /// One turn of waiting. Takes and returns how many in a row found a holder in the same warp.
    fn wait<P: Platform>(&self, turns: u32) -> u32 {
        P::pause();
        if !P::lanes_run_in_lockstep() || !is_in_own_warp::<P>(self.state::<P>()) {
            return 0;
        }
        if turns == HOPELESS_TURNS {
            debug::fail::<P>(c"two lanes of one warp contend for a lock, but on this GPU they run in lockstep: use `critical`, or build with devrt's plugin");
        }
        turns + 1
    }

    /// Why the caller, who has tried to take the lock, must wait.
    pub fn stop_unless<P: Platform>(&self, has_taken: bool) -> Stop {
        if has_taken {
            Stop::NONE
        } else if is_in_own_warp::<P>(self.state::<P>()) {
            Stop::OWN_WARP
        } else {
            Stop::BUSY
        }
    }

    pub fn release<P: Platform>(&self) {
        debug::check::<P>(
            || is_held(self.state::<P>()),
            c"a lock that is not set is unset",
        );
        P::fence_device();
        self.set_state::<P>(0);
    }

    /// The new nesting count, or 0 if another task owns the lock.
    pub fn try_acquire_nested<P: Platform>(&self) -> u32 {
        let (owner, state) = (owner::<P>(), self.state::<P>());
        if state & !COUNT != owner {
            return self.try_take::<P>(owner | OPENMP_LOCK).into();
        }
        if depth(state) == COUNT {
            debug::fail::<P>(c"a nestable lock is set more than 65,535 times over");
        }
        self.set_state::<P>(owner | (state + 1) & COUNT);
        depth(state) as u32 + 1
    }

    pub fn acquire_nested<P: Platform>(&self) {
        let mut turns = 0;
        while self.try_acquire_nested::<P>() == 0 {
            turns = self.wait::<P>(turns);
        }
    }

    pub fn release_nested<P: Platform>(&self) {
        let state = self.state::<P>();
        debug::check::<P>(
            || state & !COUNT == owner::<P>(),
            c"a nestable lock is unset by a task that does not own it",
        );
        if depth(state) > 1 {
            self.set_state::<P>(state & !COUNT | (state - 1) & COUNT)
        } else {
            self.release::<P>()
        }
    }

    /// Runs `action` under a lock of the runtime's own. Any threads may call this at once.
    #[inline(always)]
    pub fn with<P: Platform>(&self, mut action: impl FnMut()) {
        let lanes = P::active_lanes();
        let turns = if P::lanes_run_in_lockstep() {
            P::warp_size()
        } else {
            1
        };
        let mut turn = 0;
        while turn < turns {
            if mapping::lane::<P>() % turns == turn {
                self.acquire_for_runtime::<P>();
                action();
                self.release::<P>();
            }
            if P::lanes_run_in_lockstep() {
                P::sync_lanes(lanes);
            }
            turn += 1;
        }
    }
}

fn is_held(state: u64) -> bool {
    state as u32 >= HELD as u32
}

/// How many times over a nestable lock is held.
fn depth(state: u64) -> u64 {
    state.wrapping_sub(OPENMP_LOCK - 1) & COUNT
}

/// Nestable locks belong to tasks, not threads. The low bits of a key are never all zero, so the
/// lock is held whatever its count.
fn owner<P: Platform>() -> u64 {
    let key = scope::running_task_key::<P>();
    (key | !key << 1 & 2) << COUNT_BITS
}

/// Odd, like the key of an implicit task.
fn thread_as_owner<P: Platform>() -> u64 {
    (mapping::thread_key::<P>() | 1) << COUNT_BITS
}

/// The key of an explicit task is even, and does not say where the task runs.
fn is_in_own_warp<P: Platform>(state: u64) -> bool {
    let within_warp = (mapping::key_bits_within_warp::<P>() & !1) << COUNT_BITS | COUNT;
    (state ^ thread_as_owner::<P>()) & !within_warp == 0
}

#[cfg(test)]
mod tests;
