//! Lets the members of a team agree on the state of a loop, without a barrier.
//!
//! After `nowait`, members may be in different loops, so there is a small ring of places and each
//! member counts the loops that it has finished. One that gets a whole ring ahead waits.
//!
//! Nobody initialises the ring: a place is free unless its tag is one of a few 64-bit patterns, and
//! the last member to leave wipes the tag.

use crate::mapping;
use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;

const PLACES: u32 = Role::LOOP_COUNTS / 2;
const FILLING: u64 = 0x9d3f_5b27_c1e8_4a60;
/// Plus the number of the loop.
const READY: u64 = FILLING + 1;

#[repr(C)]
struct Place<T> {
    tag: Slot<u64>,
    left: Slot<u32>,
    state: T,
}

#[repr(transparent)]
pub struct Ring<T>([Place<T>; PLACES as usize]);

impl<T> Ring<T> {
    fn place(&self, member: Role) -> &Place<T> {
        &self.0[(member.loops_finished() % PLACES) as usize]
    }

    /// Every member calls this on entering a loop. The first fills the state in; all can read it on
    /// return.
    #[inline(always)]
    pub fn join<P: Platform>(&self, member: Role, fill: impl FnOnce(&T)) {
        let place = self.place(member);
        let ready = READY + u64::from(member.loops_finished());
        // One lane acts for those that are here with it: in lockstep they could not wait for it.
        let lanes = P::active_lanes();
        if lanes.start_at(mapping::lane::<P>()) {
            if place.claim::<P>(ready) {
                place.left.set(0);
                fill(&place.state);
                P::fence_block();
                place.tag.store::<P>(ready);
            }
            P::fence_block();
        }
        P::sync_lanes(lanes);
    }

    /// The state of the loop that `member` has joined.
    pub fn state(&self, member: Role) -> &T {
        &self.place(member).state
    }

    /// Every member calls this when it will not use the state again. Returns its new role.
    #[inline(always)]
    pub fn leave<P: Platform>(&self, member: Role) -> Role {
        let place = self.place(member);
        P::fence_block();
        if place.left.fetch_add::<P>(1) + 1 == member.team_size::<P>() {
            place.tag.store::<P>(0);
        }
        member.after_loop()
    }
}

impl<T> Place<T> {
    /// Waits until the place is `ready`, or until the caller has got the right to fill it.
    fn claim<P: Platform>(&self, ready: u64) -> bool {
        loop {
            let tag = self.tag.load::<P>();
            if tag == ready {
                return false;
            }
            let is_free = tag.wrapping_sub(FILLING) > Role::LOOP_COUNTS.into();
            if is_free && self.tag.replace::<P>(tag, FILLING) {
                return true;
            }
            P::pause();
        }
    }
}
