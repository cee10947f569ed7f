//! Follows wave code, which has lost most of its memory orders.
//!
//! There an atomic load or store of shared memory is a plain one, and on some cards so is an atomic
//! store of global memory. A fence within a block is a wait or nothing, as a release often is. So
//! wherever such an order may have been, it is taken to be, which can only hide a race:
//!
//! - Within a block, each atomic and each small access to shared memory releases and acquires, for
//!   its whole wave ([`wave_clocks`](super::wave_clocks)). The user's atomics in global memory are
//!   the exception, and follow the next rule.
//! - Between blocks, each atomic write releases all that its block has done. Only a fence acquires,
//!   for its whole block: that shows, since it must empty a cache.
//! - A plain access to global memory is atomic if its [`Statement`] suggests so.
//! - A race that may be between atomics, or within the runtime, is [in doubt](is_in_doubt).

use devrt_emulator::observe::{Accessed, AccessedAtomically, Action, Site};
use devrt_emulator::{Origin, Region};
use devrt_simt::{Access, Order, Scope};

use super::clocks::members;
use super::history::Race;
use super::kernel::Follower;
use super::record::{self, Kind, Record};
use super::statements::Statement;
use super::timeline::Launch;
use super::{code, lock};

/// No atomic load or store is larger.
const ATOMIC_BYTES: u64 = 8;
/// Releases to other blocks are kept in so many groups of addresses, which bounds their memory.
const ADDRESS_GROUPS: u64 = 1021;

impl Follower<'_> {
    /// For an access that looks plain.
    #[inline(never)]
    pub fn follow_in_wave(&mut self, event: &Accessed) {
        let (site, writes) = (&event.site, event.action != Action::Read);
        let is_atomic = event.region == Region::Global
            && event.access.scope != Scope::Thread
            && self.was_atomic(event);
        let kind = match (is_atomic, writes) {
            (false, false) => Kind::Read,
            (false, true) => Kind::Write,
            (true, false) => Kind::AtomicRead,
            (true, true) => Kind::AtomicWrite,
        };
        let stamp = self.stamp(site, kind);
        match event.region {
            Region::Global => self.recorder.global(&self.block, event, stamp),
            Region::Shared => self.recorder.shared(&mut self.block, event, stamp),
            Region::Local | Region::Constant => return,
        }
        let thread = site.first_thread as usize;
        if is_atomic || event.region == Region::Shared && event.access.bytes() <= ATOMIC_BYTES {
            let mut last = None;
            let addresses = members(site.lanes).map(|lane| event.address(lane));
            for address in addresses.filter(|&it| last.replace(it) != Some(it)) {
                let is_public = is_atomic && !lock(&self.races.team_locks).contains_key(&address);
                match writes {
                    true => self.release(thread, address, is_public),
                    false => self.acquire(thread, address, is_public),
                }
            }
            if writes {
                self.block.clocks.tick();
            }
        }
    }

    fn was_atomic(&self, event: &Accessed) -> bool {
        let statement = self.launch.statement_at(self.number_of(&event.site));
        if event.action == Action::Read {
            return statement == Statement::Volatile;
        }
        let lanes = event.site.lanes;
        let is_of_runtime = || {
            let address = event.address(lanes.trailing_zeros() as usize);
            let shadow = self.races.shadows.find(address);
            shadow.is_some_and(|it| matches!(&it.extent.origin, Origin::Variable(name) if name.starts_with("__devrt_")))
        };
        // The end of `critical` has the line of whatever came before it.
        let frees_lock = || {
            let is_lock = |lane| self.block.clocks.waves.has_release_at(event.address(lane));
            self.block.habits.swaps_in_global_memory && members(lanes).any(is_lock)
        };
        match statement {
            Statement::Atomic | Statement::Volatile | Statement::Expression => true,
            // Lanes that update one variable together lose all their updates but one.
            Statement::VolatileUpdate => lanes.is_power_of_two() || !event.stores_one_value,
            Statement::Assignment => frees_lock(),
            Statement::Unknown if event.stores_one_value => true,
            _ => lanes.is_power_of_two() || frees_lock() || is_of_runtime(),
        }
    }

    /// For an access that shows itself to be atomic. `is_public` if it may order other blocks.
    pub fn follow_atomic_in_wave(&mut self, event: &AccessedAtomically, is_public: bool) {
        let thread = event.site.first_thread as usize;
        // Such an atomic has the system's scope, at which an acquire shows.
        let shows_order = event.region == Region::Global
            && self.launch.statement_at(self.number_of(&event.site)) == Statement::Atomic;
        match event.action {
            Action::Write => {}
            _ if shows_order && is_public => self.note_read(event.address),
            _ => self.acquire(thread, event.address, is_public),
        }
        if self.record_atomic(event) {
            self.release(thread, event.address, is_public);
            self.block.clocks.tick();
        }
        let is_global_swap = event.action == Action::Atomic && event.region == Region::Global;
        self.block.habits.swaps_in_global_memory |= is_global_swap;
    }

    /// The clock must tick before the next access.
    fn release(&mut self, thread: usize, address: u64, is_public: bool) {
        let clocks = &mut self.block.clocks;
        (clocks.waves).release(thread, address, clocks.now.saturating_add(1));
        if is_public {
            let view = clocks.of_whole_block();
            self.recorder.hand_over(&self.block);
            let mut released = lock(&self.races.released);
            (released.entry(address % ADDRESS_GROUPS).or_default()).join(&view);
        }
    }

    fn acquire(&mut self, thread: usize, address: u64, is_public: bool) {
        self.block.clocks.waves.acquire(thread, address);
        if is_public {
            self.note_read(address);
        }
    }

    /// The next fence acquires what was released there, by this block too.
    fn note_read(&mut self, address: u64) {
        self.block.read_groups.insert(address % ADDRESS_GROUPS, ());
    }

    pub fn fence_in_wave(&mut self, site: &Site, order: Order, scope: Scope) {
        self.block.clocks.meet_in_wave(site.first_thread as usize);
        if scope > Scope::Block && order != Order::Release {
            let released = lock(&self.races.released);
            for (group, ()) in self.block.read_groups.drain() {
                if let Some(view) = released.get(&group) {
                    self.block.clocks.learn_in_all_threads(view);
                }
            }
        }
    }
}

/// One side of a race.
struct Side {
    statement: Statement,
    writes: bool,
    /// Its instruction shows it to be atomic.
    is_atomic: bool,
    /// Its instruction does not show that it is not.
    may_be_atomic: bool,
}

impl Side {
    fn of(launch: &Launch, record: Record, is_shared: bool) -> Self {
        let access = access_at(launch, record);
        Self {
            statement: launch.statement_at(record.stamp.site()),
            writes: record.stamp.kind().writes(),
            is_atomic: access.is_some_and(|it| it.order != Order::Plain),
            may_be_atomic: is_shared || access.is_some_and(|it| it.scope != Scope::Thread),
        }
    }

    fn is_users_atomic(&self) -> bool {
        self.statement == Statement::Atomic || self.statement.is_volatile()
    }

    fn is_users_plain(&self) -> bool {
        self.statement == Statement::Assignment
            || self.statement == Statement::Expression && !self.writes
    }
}

fn access_at(launch: &Launch, record: Record) -> Option<Access> {
    let mut access = None;
    launch.ask(record.stamp.site(), |body, instruction| {
        access = code::access_of(body, instruction);
        true
    });
    access
}

/// `scatters` if the lanes of one store put different values at one address, as no runtime's do.
pub fn is_in_doubt(launch: &Launch, race: &Race, is_shared: bool, scatters: bool) -> bool {
    let [a, b] = race.records.map(|it| Side::of(launch, it, is_shared));
    let is_lost_update =
        |side: &Side, record: Record| side.is_atomic && record.stamp.kind() == Kind::Write;
    if race.is_within_one_access() && a.statement == Statement::VolatileUpdate
        || is_lost_update(&b, race.records[1])
    {
        return false;
    }
    if scatters {
        return a.is_users_atomic();
    }
    let [old, new] = race.records.map(|it| it.stamp.block());
    let is_users = |it: &Side| it.is_users_plain() || it.is_users_atomic();
    let are_users = is_users(&a) && is_users(&b);
    if launch.has_lost_barriers()
        && old == new
        && !race.is_within_one_access()
        && !(are_users && launch.is_one_parallel_loop())
    {
        return true;
    }
    // Shared memory has no names by which to know the runtime's deliberate races.
    if is_shared && !are_users {
        return true;
    }
    // The runtime's atomics are on its own words, whatever line the other access has been given.
    let excuses =
        |one: &Side, other: &Side| one.is_atomic && !one.is_users_atomic() && other.may_be_atomic;
    let is_first_guess =
        |it: &Side| it.statement == Statement::Atomic && !it.is_atomic && !it.writes;
    a.is_users_atomic() && b.is_users_atomic()
        || excuses(&a, &b)
        || excuses(&b, &a)
        || is_first_guess(&a)
        || is_first_guess(&b)
}

/// A store that was only guessed to be atomic is a plain one in a report.
pub fn as_written(launch: &Launch, record: Record) -> Record {
    let side = Side::of(launch, record, false);
    if side.is_atomic || side.statement == Statement::Atomic || !side.writes {
        return record;
    }
    let stamp = record::Stamp::new(record.stamp.block(), record.stamp.site(), Kind::Write);
    Record { stamp, ..record }
}
