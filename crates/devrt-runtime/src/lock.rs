//! Locks, for `critical`, the user and the runtime itself. They exclude across the whole device.
//!
//! Where lanes run in lockstep, two of one warp must not contend. Clang sees to that for
//! `critical`, and `Lock::with` for the runtime; for `omp_set_lock` it is the user's care.

use crate::platform::Platform;
use crate::storage::Slot;
use crate::task::scope;
use crate::{debug, mapping};

/// Zero when free. Otherwise a nestable lock holds its owner's key and, below it, a count.
#[repr(transparent)]
pub struct Lock(Slot<u64>);

const COUNT_BITS: u32 = 16;
const COUNT: u64 = (1 << COUNT_BITS) - 1;

impl Lock {
    pub fn initialise<P: Platform>(&self) {
        // Link-time optimisation also deletes a call that only writes to a shared variable.
        P::forbid_spmd_conversion();
        self.0.set(0);
    }

    /// The optimiser moves a lock that no other thread sees to the stack, which has no atomics.
    fn is_private<P: Platform>(&self) -> bool {
        P::is_private(self.0.address().cast())
    }

    fn state<P: Platform>(&self) -> u64 {
        P::forbid_spmd_conversion();
        if self.is_private::<P>() {
            self.0.get()
        } else {
            self.0.load::<P>()
        }
    }

    fn set_state<P: Platform>(&self, state: u64) {
        P::forbid_spmd_conversion();
        if self.is_private::<P>() {
            self.0.set(state)
        } else {
            self.0.store::<P>(state)
        }
    }

    fn try_take<P: Platform>(&self, state: u64) -> bool {
        if self.state::<P>() != 0 {
            return false;
        }
        if self.is_private::<P>() {
            self.0.set(state);
        } else if !self.0.replace::<P>(0, state) {
            return false;
        }
        P::fence_device();
        true
    }

    pub fn try_acquire<P: Platform>(&self) -> bool {
        self.try_take::<P>(1)
    }

    pub fn acquire<P: Platform>(&self) {
        while !self.try_acquire::<P>() {
            P::pause();
        }
    }

    pub fn release<P: Platform>(&self) {
        debug::check::<P>(
            || self.state::<P>() != 0,
            c"a lock that is not set is unset",
        );
        P::fence_device();
        self.set_state::<P>(0);
    }

    /// The new nesting count, or 0 if another task owns the lock.
    pub fn try_acquire_nested<P: Platform>(&self) -> u32 {
        let (owner, state) = (owner::<P>(), self.state::<P>());
        if state & !COUNT != owner || state == 0 {
            return self.try_take::<P>(owner | 1).into();
        }
        if state & COUNT == COUNT {
            debug::fail::<P>(c"a nestable lock is set more than 65,535 times over");
        }
        self.set_state::<P>(state + 1);
        (state & COUNT) as u32 + 1
    }

    pub fn acquire_nested<P: Platform>(&self) {
        while self.try_acquire_nested::<P>() == 0 {
            P::pause();
        }
    }

    pub fn release_nested<P: Platform>(&self) {
        let state = self.state::<P>();
        debug::check::<P>(
            || state & !COUNT == owner::<P>(),
            c"a nestable lock is unset by a task that does not own it",
        );
        if state & COUNT > 1 {
            self.set_state::<P>(state - 1)
        } else {
            self.release::<P>()
        }
    }

    /// Runs `action` under the lock. Any threads may call this at once.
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
                self.acquire::<P>();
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

/// Nestable locks belong to tasks, not threads.
fn owner<P: Platform>() -> u64 {
    scope::running_task_key::<P>() << COUNT_BITS
}
