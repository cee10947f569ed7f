//! What an atomic access releases and acquires.

use std::sync::atomic::Ordering::Relaxed;

use devrt_emulator::observe::{AccessedAtomically, Action};
use devrt_emulator::{Origin, Region};
use devrt_simt::{Order, Scope, Update};

use super::block::Block;
use super::clocks::{Scoped, acquires};
use super::kernel::Follower;
use super::lock;
use super::record::{self, Bytes, CHUNK, Kind, Record, Threads};
use super::view::View;
use super::weak::Accessor;

/// The low 16 bits of an OpenMP lock that our runtime has just taken: `OPENMP_LOCK` in its `lock.rs`.
const OPENMP_LOCK: u16 = 0x4c4b;
/// In the names that compilers give to the locks of `critical`.
const CRITICAL_LOCK: &str = "gomp_critical_user_";

impl Follower<'_> {
    /// Returns an older value that a load is to get.
    pub fn follow_atomic(&mut self, event: &AccessedAtomically) -> Option<u64> {
        let &AccessedAtomically {
            site,
            region,
            address,
            ..
        } = event;
        if !matches!(region, Region::Global | Region::Shared) {
            return None;
        }
        let thread = (site.first_thread + site.lanes.trailing_zeros()) as usize;
        let (order, scope) = (event.access.order, event.access.scope);
        let is_public = region == Region::Global && !self.is_team_lock(event);
        self.block.habits.reads_atomically |= event.action == Action::Read && is_public;
        if self.launch.is_wave_code() {
            // A load that looks relaxed may have been sequential, so none gets an older value.
            self.follow_atomic_in_wave(event, is_public);
            return None;
        }
        if region == Region::Shared && event.update == Some(Update::CompareExchange) {
            self.adopt_state(event);
        }

        if event.action != Action::Write {
            let (released, none) = (lock(&self.races.released), View::default());
            let views = Scoped {
                block: self.block.released.get(&address).unwrap_or(&none),
                device: released
                    .get(&address)
                    .filter(|_| is_public)
                    .unwrap_or(&none),
            };
            self.block.clocks.receive(thread, views, order, scope);
        }
        let writes = self.record_atomic(event);
        let older = self.delay(event, thread);
        if writes {
            let frees_peers_lock = self.launch.peer.has_unfenced_locks
                && (event.update, event.access.size, event.old, event.new)
                    == (Some(Update::Exchange), 4, 1, 0);
            if frees_peers_lock {
                self.block.habits.takes_locks = true;
                let (first, lanes) = (site.first_thread as usize, site.lanes);
                (self.block.clocks).fence(first, lanes, Order::Release, Scope::Block);
            }
            let views = (self.block.clocks).send(thread, order, is_public && scope > Scope::Block);
            if !views.block.is_empty() {
                (self.block.released.entry(address).or_default()).join(&views.block);
            }
            if !views.device.is_empty() {
                self.recorder.hand_over(&self.block);
                (lock(&self.races.released).entry(address).or_default()).join(&views.device);
            }
        }
        older
    }

    /// Enters it in the shadow, and returns whether it writes.
    pub fn record_atomic(&mut self, event: &AccessedAtomically) -> bool {
        let (site, region, address) = (event.site, event.region, event.address);
        let thread = (site.first_thread + site.lanes.trailing_zeros()) as usize;
        let has_failed = event.update == Some(Update::CompareExchange) && event.old == event.new;
        let writes = event.action != Action::Read && !has_failed;
        let bytes = bytes_of(event);
        let loses_update = self.loses_update(event, thread);
        if bytes != 0 {
            let kind = match writes {
                true if loses_update => Kind::Write,
                true => Kind::AtomicWrite,
                false => Kind::AtomicRead,
            };
            let record = Record {
                bytes,
                stamp: self.stamp(&site, kind),
                time: self.block.clocks.time_of_atomic(thread),
                threads: Threads::from_to(thread, thread),
            };
            self.recorder
                .atomic(&mut self.block, region, address, record);
        }
        writes
    }

    /// Older compilers and cards make atomic loads and stores volatile, so those must pass for
    /// atomic. But a thread that loads a value, and stores over another's later one with nothing in
    /// between, is updating a `volatile` variable. A test of a flag that is still 0 is no such update.
    fn loses_update(&mut self, event: &AccessedAtomically, thread: usize) -> bool {
        let is_wave_code = self.launch.is_wave_code();
        let is_volatile = event.access.order == Order::Volatile
            && (!is_wave_code
                || self
                    .launch
                    .statement_at(self.number_of(&event.site))
                    .is_volatile());
        let Block {
            volatile_loads,
            clocks,
            habits,
            ..
        } = &mut *self.block;
        // In wave code the clock ticks at every atomic write, of any thread.
        let now = if is_wave_code {
            clocks.floor
        } else {
            clocks.now
        };
        if !is_volatile && volatile_loads.is_empty() {
            return false;
        }
        let last = volatile_loads.remove(&(thread as u64));
        if !is_volatile {
            return false;
        }
        if event.action == Action::Read {
            volatile_loads.insert(thread as u64, (event.address, event.old, now));
            return false;
        }
        let is_lost = last.is_some_and(|(address, loaded, time)| {
            (address, time) == (event.address, now) && loaded != 0 && loaded != event.old
        });
        habits.loses_updates |= is_lost;
        is_lost
    }

    /// `critical` and locks exclude only within a team in OpenMP, whatever the runtime does.
    fn is_team_lock(&mut self, event: &AccessedAtomically) -> bool {
        let mut locks = lock(&self.races.team_locks);
        if event.update == Some(Update::CompareExchange) && event.old != event.new {
            let is_critical = || {
                let shadow = self.races.shadows.find(event.address);
                shadow.is_some_and(|it| matches!(&it.extent.origin, Origin::Variable(name) if name.contains(CRITICAL_LOCK)))
            };
            if event.access.size == 8 && event.new as u16 == OPENMP_LOCK || is_critical() {
                self.block.habits.takes_locks = true;
                locks.insert(event.address, ());
            } else {
                // The memory has another use now.
                locks.remove(&event.address);
            }
        }
        locks.contains_key(&event.address)
    }

    /// LLVM's runtime hangs a `malloc` block on one of its variables, and uses it just as freely.
    fn adopt_state(&self, event: &AccessedAtomically) {
        if self.recorder.is_deliberate_in_shared_memory(event.address)
            && let Some(shadow) = self.races.shadows.find(event.new)
            && shadow.extent.origin == Origin::Heap
        {
            shadow.has_deliberate_races.store(true, Relaxed);
        }
    }

    fn delay(&mut self, event: &AccessedAtomically, thread: usize) -> Option<u64> {
        let random = self.random.as_mut()?;
        let accessor = Accessor {
            event,
            thread,
            clocks: &self.block.clocks,
            sequential_fences: self.launch.sequential_fences.load(Relaxed),
        };
        let mut global = lock(&self.launch.last_writes);
        let writes = match event.region {
            Region::Shared => &mut self.block.last_writes,
            _ => &mut *global,
        };
        if event.action == Action::Read {
            return writes.read(&accessor, !acquires(event.access.order));
        }
        writes.write(&accessor, random);
        None
    }
}

/// An atomic on one or two bytes is made from one on the word around them, which leaves the other
/// bytes as they are.
fn bytes_of(event: &AccessedAtomically) -> Bytes {
    let (offset, size) = (event.address % CHUNK, u64::from(event.access.size));
    let may_be_widened = matches!(
        event.update,
        Some(Update::CompareExchange | Update::And | Update::Or | Update::Xor)
    );
    if size != 4 || !(may_be_widened || event.access.overhanging != 0) {
        return record::bytes(offset..offset + size);
    }
    let changed = (0..size).filter(|byte| (event.old ^ event.new) >> (8 * byte) & 0xff != 0);
    changed.fold(0, |all, byte| all | 1 << (offset + byte))
}
