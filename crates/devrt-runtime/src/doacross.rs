//! Doacross loops: `ordered(n)` with `source` and `sink`. The team shares one bit per iteration.

use crate::optimiser::role_facts;
use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;
use crate::task::scope::{self, Scope};
use crate::{debug, loop_ring, partition, pool};

/// Clang starts each loop of the nest at 0 with step 1.
#[repr(C)]
pub struct Dimension {
    _first: i64,
    trips: i64,
    _step: i64,
}

/// Followed by the trip count of each loop, then by the bits.
#[repr(C)]
pub struct Table {
    bytes: usize,
    depth: usize,
    users: Slot<u64>,
}

impl Table {
    fn create<P: Platform>(nest: &[Dimension], users: u32) -> *const Self {
        let mut iterations = 1u64;
        for dimension in nest {
            iterations =
                partition::Count::saturating_times(iterations, dimension.trips.max(0) as u64);
        }
        let words = nest.len() + (iterations / 64) as usize + 1;
        let bytes = size_of::<Self>() + 8 * words;
        let table = Self {
            bytes,
            depth: nest.len(),
            users: Slot::new(users.into()),
        };
        let table = pool::emplace::<P, _>(table, 8 * words);
        for index in 0..words {
            table.word(index).set(
                nest.get(index)
                    .map_or(0, |dimension| dimension.trips.max(0) as u64),
            );
        }
        table
    }

    fn word(&self, index: usize) -> &Slot<u64> {
        // SAFETY: `create` allocated these words behind the table, and `bit` stays within them.
        unsafe { &*pool::behind(self).cast::<Slot<u64>>().add(index) }
    }

    /// The word and mask of an iteration, unless it lies outside the nest.
    ///
    /// # Safety
    /// `indices` has one index for each loop.
    unsafe fn bit(&self, indices: *const i64) -> Option<(&Slot<u64>, u64)> {
        let mut number = 0;
        for level in 0..self.depth {
            // SAFETY: the caller vouches for the length.
            let (index, trips) = (
                unsafe { *indices.add(level) } as u64,
                self.word(level).get(),
            );
            if index >= trips {
                return None;
            }
            number = number * trips + index;
        }
        Some((
            self.word(self.depth + (number / 64) as usize),
            1 << (number % 64),
        ))
    }
}

/// Every member calls this before the loop, and `finish` after it. A team of one runs the
/// iterations in order, and needs nothing.
pub fn start<P: Platform>(nest: &[Dimension]) {
    let role = Role::current::<P>();
    if !role.is_member() {
        return;
    }
    loop_ring::join::<P>(role, |state| {
        state
            .doacross
            .set(Table::create::<P>(nest, role.team_size::<P>()))
    });
    role_facts::note_doacross_loop::<P>();
    let table = loop_ring::state(role).doacross.get();
    loop_ring::leave::<P>(role)
        .with_one_lane_per_warp(P::lanes_run_in_lockstep())
        .take::<P>();
    let mut context = scope::context::<P>();
    context.doacross = table;
    pool::emplace::<P, _>(Scope::new(context), 0).enter::<P>();
}

pub fn finish<P: Platform>() {
    let Some(table) = current_table::<P>() else {
        return;
    };
    let Some(scope) = scope::innermost::<P>() else {
        return;
    };
    scope.leave::<P>();
    Role::current::<P>()
        .with_one_lane_per_warp(false)
        .take::<P>();
    // SAFETY: `start` made the scope, which has just been left.
    unsafe { pool::discard::<P, _>(scope, size_of::<Scope>()) };
    P::fence_block();
    if table.users.fetch_add::<P>(u64::MAX) == 1 {
        // SAFETY: all other members have finished.
        unsafe { pool::discard::<P, _>(table, table.bytes) };
    }
}

fn current_table<P: Platform>() -> Option<&'static Table> {
    // SAFETY: the table lives until the caller, among others, has called `finish`.
    unsafe { scope::context::<P>().doacross.as_ref() }
}

/// # Safety
/// `indices` has one index for each loop of the nest.
pub unsafe fn wait<P: Platform>(indices: *const i64) {
    // SAFETY: the contract is the caller's.
    if let Some((word, mask)) = current_table::<P>().and_then(|table| unsafe { table.bit(indices) })
    {
        while word.load::<P>() & mask == 0 {
            P::pause();
        }
        P::fence_block();
    }
}

/// Whether `wait` would return at once.
///
/// # Safety
/// As for `wait`.
pub unsafe fn is_posted<P: Platform>(indices: *const i64) -> bool {
    // SAFETY: the contract is the caller's.
    let bit = current_table::<P>().and_then(|table| unsafe { table.bit(indices) });
    bit.is_none_or(|(word, mask)| word.load::<P>() & mask != 0)
}

/// # Safety
/// As for `wait`.
pub unsafe fn post<P: Platform>(indices: *const i64) {
    let Some(table) = current_table::<P>() else {
        return;
    };
    // SAFETY: the contract is the caller's.
    let Some((word, mask)) = (unsafe { table.bit(indices) }) else {
        debug::fail::<P>(c"a doacross source lies outside its loop nest");
    };
    P::fence_block();
    // Only this thread sets this bit, so the sum cannot carry.
    if word.load::<P>() & mask == 0 {
        word.fetch_add::<P>(mask);
    }
}
