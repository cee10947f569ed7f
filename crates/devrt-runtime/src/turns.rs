//! Lets the lanes of a warp wait for each other, where they run in lockstep.
//!
//! There a lane that spins keeps the rest of its warp from running. So the plugin turns a function
//! that waits into a loop of *rounds*. In each, a lane runs from one numbered *place* to the next,
//! where it *stops*; instead of spinning, it asks once and stops. Between rounds all lanes meet in
//! `Turns::next`, which says who goes on. The method is that of ElTantawy and Aamodt, "MIMD
//! synchronization on SIMT architectures" (2016), with barriers added.
//!
//! Invariant: lanes that would have reached a barrier together still do. They gather before it, and
//! before any call that might hold one, until no lane is behind them. Only a lane that others may
//! be waiting for goes into such a call alone.

use crate::debug;
use crate::optimiser;
use crate::platform::{Lanes, Platform};

/// Why a lane has stopped. The plugin's `cures::lockstep` has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Stop(u32);

impl Stop {
    /// Nothing keeps it.
    pub const NONE: Self = Self(0);
    /// It waits for a thread that is sure to get on.
    pub const BUSY: Self = Self(1);
    /// It waits for a lock that a lane of its warp holds.
    pub const OWN_WARP: Self = Self(2);
    /// It waits for an event, which any thread may be about to fulfil.
    pub const EVENT: Self = Self(3);
    /// It is before a call that might hold a barrier.
    const CALL: Self = Self(4);
    // 5 is before a barrier or a shuffle.
    const FINISHED: Self = Self(6);
    /// It is to stop the kernel.
    const FAILED: Self = Self(7);

    /// `self` if the lane cannot go on.
    pub fn unless(self, may_go: bool) -> Self {
        if may_go { Self::NONE } else { self }
    }
}

/// Besides a place, what `next` may answer.
const STAY: u32 = u32::MAX;
const ALL_FINISHED: u32 = u32::MAX - 1;

/// After so many idle rounds, lanes before a call are let go: the call may be what the others need.
const PATIENCE: u32 = 256;
const HOPELESS_ROUNDS: u32 = 1 << 16;

/// What each lane keeps from round to round.
#[repr(C)]
pub struct Turns {
    last_place: u32,
    /// The rounds in a row in which no lane did more than ask again. All lanes have the same count.
    idle_rounds: u32,
}

/// Where a lane is between two rounds.
#[derive(Clone, Copy)]
pub struct Standing {
    /// Among the places where lanes gather, one that is passed earlier has a lower number.
    pub place: u32,
    pub stop: Stop,
    /// Whether it holds a lock, or is in a loop whose iterations wait for each other.
    pub is_awaited: bool,
}

impl Turns {
    pub const START: Self = Self {
        last_place: 0,
        idle_rounds: 0,
    };

    /// All lanes that entered the function together call this after each round. Returns the place
    /// from which the caller goes on, `STAY` or `ALL_FINISHED`. Places fit in `place_bits` bits.
    #[inline(always)]
    pub fn next<P: Platform>(&mut self, lane: Standing, place_bits: u32) -> u32 {
        let lanes = P::active_lanes();
        let any = |vote: bool| !P::all_agree(lanes, !vote);
        let Standing { place, stop, .. } = lane;
        if any(stop == Stop::FAILED) {
            P::trap();
        }

        let is_asking = stop.0 < Stop::CALL.0;
        let is_first = is_least::<P>(lanes, !is_asking, place, place_bits);
        let is_urgent = stop == Stop::CALL && lane.is_awaited;
        let mut goes = if any(is_asking || is_urgent && !is_first) {
            is_asking || is_urgent
        } else {
            is_first && stop != Stop::FINISHED
        };
        if self.idle_rounds >= PATIENCE && !any(stop == Stop::BUSY) {
            goes |= is_first && stop == Stop::CALL;
            if self.idle_rounds >= HOPELESS_ROUNDS && !any(stop == Stop::EVENT) {
                debug::fail::<P>(c"two lanes of one warp contend for a lock, which its holder keeps at a barrier or past the function's end");
            }
        }

        let only_asks = is_asking && stop != Stop::NONE;
        if any(place != self.last_place || goes && !only_asks) {
            self.idle_rounds = 0;
        } else {
            self.idle_rounds += u32::from(self.idle_rounds < HOPELESS_ROUNDS);
            P::pause();
        }
        self.last_place = place;

        let answer = match (any(goes), goes) {
            (false, _) => ALL_FINISHED,
            (true, true) => place,
            (true, false) => STAY,
        };
        optimiser::ends_round::<P>(lanes, answer)
    }
}

/// Whether the caller takes part, and no lane that does has a lower `number`.
#[inline(always)]
fn is_least<P: Platform>(lanes: Lanes, mut takes_part: bool, number: u32, mut bits: u32) -> bool {
    while bits != 0 {
        bits -= 1;
        let is_clear = takes_part && number >> bits & 1 == 0;
        if !P::all_agree(lanes, !is_clear) {
            takes_part = is_clear;
        }
    }
    takes_part
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::host::{Card, Host, Shape};

    const BARRIER: Stop = Stop(5);

    /// What lanes that stand so are told, after they have stood so for `rounds` rounds.
    fn answers<const N: usize>(lanes: [(u32, Stop, bool); N], rounds: u32) -> [u32; N] {
        let answers = Mutex::new([0; N]);
        Shape::single(Card::Instinct, N as u32).run(|| {
            let (place, stop, is_awaited) = lanes[Host::thread_id() as usize];
            let mut turns = Turns {
                last_place: place,
                idle_rounds: rounds,
            };
            let lane = Standing {
                place,
                stop,
                is_awaited,
            };
            let answer = turns.next::<Host>(lane, 4);
            answers.lock().unwrap()[Host::thread_id() as usize] = answer;
        });
        answers.into_inner().unwrap()
    }

    #[test]
    fn only_an_awaited_lane_passes_a_call_while_others_wait() {
        let lanes = [
            (1, Stop::OWN_WARP, false),
            (3, Stop::CALL, true),
            (2, Stop::CALL, false),
            (9, BARRIER, true),
        ];
        assert_eq!(answers(lanes, 0), [1, 3, STAY, STAY]);
        assert_eq!(answers(lanes, PATIENCE), [1, 3, 2, STAY]);
    }

    #[test]
    fn lanes_that_are_behind_catch_up() {
        let call = |place| (place, Stop::CALL, false);
        let lanes = [call(6), call(5), (5, Stop::CALL, true), (9, BARRIER, false)];
        assert_eq!(answers(lanes, 0), [STAY, 5, 5, STAY]);
    }

    #[test]
    fn the_function_ends_for_all_at_once() {
        let finished = (15, Stop::FINISHED, false);
        assert_eq!(answers([finished, (9, BARRIER, false)], 0), [STAY, 9]);
        assert_eq!(answers([finished; 2], 0), [ALL_FINISHED; 2]);
    }
}
