//! Lets the members of a team agree on the state of a dynamic or doacross loop, without a barrier.
//!
//! After `nowait`, members may be in different loops, so there is a small ring of places and each
//! member counts the loops that it has finished. One that gets a whole ring ahead waits.
//!
//! Invariant: every loop that a member counts goes through this one ring. So members are at most
//! `PLACES` loops apart, and a count that wraps at twice that tells any two of their loops apart.

use crate::platform::{Lanes, Platform};
use crate::role::Role;
use crate::storage::Slot;
use crate::{dispatch, doacross, mapping};

const PLACES: u32 = Role::LOOP_COUNTS / 2;

/// What a place is being used for, in one byte.
const FREE: u32 = 0;
const FILLING: u32 = 1;
/// Plus the number of the loop.
const READY: u32 = 2;

placed! {
    /// A byte for each place, so that one store frees all. After that only atomic updates change it,
    /// so it need not be `opaque`, and LTO can delete it.
    "shared,common" static LOOP_STATUS: Slot<u32>;
    "shared,opaque" static LOOPS: [Place; PLACES as usize];
}

#[repr(C)]
struct Place {
    members_gone: Slot<u32>,
    state: State,
}

/// A loop fills in the part for its kind.
#[repr(C)]
pub struct State {
    pub dispatch: dispatch::Loop,
    pub doacross: Slot<*const doacross::Table>,
}

/// Every thread calls this when it enters a kernel. A barrier must precede the first loop.
#[inline(always)]
pub fn start_kernel() {
    LOOP_STATUS.set(FREE);
}

fn place(member: Role) -> &'static Place {
    &LOOPS[(member.loops_finished() % PLACES) as usize]
}

/// Where the status of the member's place is in `LOOP_STATUS`.
fn shift(member: Role) -> u32 {
    member.loops_finished() % PLACES * u8::BITS
}

fn ready(member: Role) -> u32 {
    READY + member.loops_finished()
}

/// Every member calls this on entering a loop. The first fills the state in; all can read it on
/// return.
#[inline(always)]
pub fn join<P: Platform>(member: Role, fill: impl Fn(&State)) {
    loop {
        let all = LOOP_STATUS.load::<P>();
        let status = all >> shift(member) & 0xff;
        if status == ready(member) {
            break;
        }
        // One lane tries for those that are here with it. It fills the place before it goes round
        // again, lest they spin in lockstep meanwhile. Each looks for itself: its loop may be another.
        let lanes = P::active_lanes();
        if lanes.start_at(mapping::lane::<P>())
            && status == FREE
            && LOOP_STATUS.replace::<P>(all, all | FILLING << shift(member))
        {
            P::fence_block();
            place(member).members_gone.set(0);
            fill(state(member));
            P::fence_block();
            LOOP_STATUS.fetch_add::<P>((ready(member) - FILLING) << shift(member));
        }
        if P::lanes_run_in_lockstep() {
            P::sync_lanes(lanes);
        }
        P::pause();
    }
    P::fence_block();
}

/// The state of the loop that `member` has joined.
pub fn state(member: Role) -> &'static State {
    &place(member).state
}

/// Adds one to a `counter` of the member's loop, and returns what it held. `lanes` are those that
/// are here together: if they are a whole warp, and in one loop, a single atomic serves them all.
#[inline(always)]
pub fn count_off<P: Platform>(member: Role, lanes: Lanes, counter: &Slot<u32>) -> u32 {
    count_off_after::<P>(member, lanes, counter, || {})
}

/// The same. Each lane runs `prepare` once it knows whether another will make the atomic for it.
#[inline(always)]
fn count_off_after<P: Platform>(
    member: Role,
    lanes: Lanes,
    counter: &Slot<u32>,
    prepare: impl Fn(),
) -> u32 {
    let (warp, own) = (
        Lanes::first(P::warp_size()),
        member.loops_finished() % PLACES,
    );
    let are_together = lanes == warp && P::all_agree(warp, P::shuffle(warp, own, 0) == own);
    prepare();
    if !are_together {
        return counter.fetch_add::<P>(1);
    }
    let lane = mapping::lane::<P>();
    let first = match lane {
        0 => counter.fetch_add::<P>(P::warp_size()),
        _ => 0,
    };
    P::shuffle(warp, first, 0) + lane
}

/// Every member calls this when it will not use the state again. Returns its new role.
#[inline(always)]
pub fn leave<P: Platform>(member: Role) -> Role {
    let (lanes, counter) = (P::active_lanes(), &place(member).members_gone);
    let gone = count_off_after::<P>(member, lanes, counter, P::fence_block);
    if gone + 1 == member.team_size::<P>() {
        // With that in `join`, this orders all members' use of the place before its next filling.
        P::fence_block();
        LOOP_STATUS.fetch_add::<P>((ready(member) << shift(member)).wrapping_neg());
    }
    member.after_loop()
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::host::{Card, Host, Shape};

    #[test]
    fn members_count_off_in_their_own_loops() {
        for card in Card::ALL {
            // The first 64 threads are in one loop, and the others alternate between two.
            let loop_of = |thread: u32| usize::from(thread >= 64 && thread % 2 == 1);
            let counters = [Slot::new(0), Slot::new(0)];
            let numbers = Mutex::new([Vec::new(), Vec::new()]);
            Shape::single(card, 134).run(|| {
                let own = loop_of(Host::thread_id());
                let member = [Role::WHOLE_BLOCK, Role::WHOLE_BLOCK.after_loop()][own];
                let lanes = Lanes::first(mapping::lanes_of::<Host>(134));
                let number = count_off::<Host>(member, lanes, &counters[own]);
                numbers.lock().unwrap()[own].push(number);
            });
            for (mut numbers, members) in numbers.into_inner().unwrap().into_iter().zip([99, 35]) {
                numbers.sort_unstable();
                assert_eq!(numbers, Vec::from_iter(0..members));
            }
        }
    }
}
