//! Carries a value from one call to the same thread's very next, without storage for each thread:
//! the lanes that make the first call together borrow one warp's worth.
//!
//! Nobody initialises it. Only a 64-bit pattern, wiped after use, says that something is there.

use crate::mapping;
use crate::platform::{MAX_WARP_SIZE, Platform};
use crate::storage::Slot;

const TAKEN: u64 = 0x51c7_e09b_36d4_f800;

#[repr(C)]
pub struct Relay<T> {
    lock: Slot<u64>,
    borrowers: Slot<u32>,
    /// `TAKEN` plus the thread that the value is for.
    owners: [Slot<u64>; MAX_WARP_SIZE],
    values: [Slot<T>; MAX_WARP_SIZE],
}

impl<T: Copy> Relay<T> {
    pub fn put<P: Platform>(&self, value: T) {
        let (lanes, lane) = (P::active_lanes(), mapping::lane::<P>());
        if lanes.start_at(lane) {
            loop {
                let seen = self.lock.load::<P>();
                if seen != TAKEN && self.lock.replace::<P>(seen, TAKEN) {
                    break;
                }
                P::pause();
            }
            P::fence_block();
            self.borrowers.store::<P>(lanes.0.count_ones());
        }
        P::sync_lanes(lanes);
        self.values[lane as usize % MAX_WARP_SIZE].set(value);
        self.owners[lane as usize % MAX_WARP_SIZE].store::<P>(TAKEN + u64::from(P::thread_id()));
    }

    /// The value that the caller has put and not yet taken.
    pub fn take<P: Platform>(&self) -> Option<T> {
        let lane = mapping::lane::<P>() as usize % MAX_WARP_SIZE;
        if self.owners[lane].load::<P>() != TAKEN + u64::from(P::thread_id()) {
            return None;
        }
        let value = self.values[lane].get();
        self.owners[lane].store::<P>(0);
        P::fence_block();
        if self.borrowers.fetch_add::<P>(u32::MAX) == 1 {
            self.lock.store::<P>(0);
        }
        Some(value)
    }
}
