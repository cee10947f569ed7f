//! Follows the blocks that one host thread runs.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use devrt_emulator::observe::{
    Accessed, AccessedAtomically, Action, Launched, OpenedBarrier, Site, Totals,
    place_in_shared_memory,
};
use devrt_emulator::{KernelObserver, Origin, Region};
use devrt_simt::{Order, Scope, Update};
use fastrand::Rng;

use super::block::{Block, Habits};
use super::clocks::{Clocks, Scoped, acquires, members};
use super::deliberate::is_deliberate;
use super::history::{Judge, Race};
use super::record::{self, Bytes, CHUNK, Kind, Record, Stamp, Threads};
use super::report::{Memory, Reporter};
use super::shadow::Shadow;
use super::timeline::Launch;
use super::view::{GROUP, View};
use super::weak::Accessor;
use super::{Races, lock};

/// The low 16 bits of an OpenMP lock that our runtime has just taken: `OPENMP_LOCK` in its `lock.rs`.
const OPENMP_LOCK: u16 = 0x4c4b;
/// In the names that compilers give to the locks of `critical`.
const CRITICAL_LOCK: &str = "gomp_critical_user_";
/// A prime, since allocations start at even distances.
const RECENT_SHADOWS: usize = 1021;

pub struct Follower<'r> {
    races: &'r Races,
    launch: Arc<Launch>,
    block: Box<Block>,
    /// Takes the place of a block that pauses.
    spare: Option<Box<Block>>,
    threads: usize,
    /// A warp has this many groups of threads.
    groups_per_warp: usize,
    /// Each name, and whether the variable has deliberate races.
    shared_variables: Vec<(String, bool)>,
    /// By the megabyte of an address: no two allocations share one.
    recent_shadows: [Option<Arc<Shadow>>; RECENT_SHADOWS],
    reporter: Reporter<'r>,
    /// Whether the current access may be one that clang has left to all threads of a converted kernel,
    /// as it does with copies of structures. They store the same bytes, which does no harm.
    is_repeated_by_all: bool,
    /// With a seed.
    random: Option<Rng>,
}

impl<'r> Follower<'r> {
    pub fn new(races: &'r Races, launch: Arc<Launch>, launched: &Launched) -> Self {
        let named = |name: &String| (name.clone(), is_deliberate(name));
        Self {
            races,
            block: Box::default(),
            spare: None,
            threads: launched.launch.block.iter().product::<u32>() as usize,
            groups_per_warp: launched.card.lanes() as usize / GROUP,
            shared_variables: launched.shared_variables.iter().map(named).collect(),
            recent_shadows: [const { None }; RECENT_SHADOWS],
            reporter: Reporter::new(races, launch.clone()),
            is_repeated_by_all: false,
            random: races.seed.map(Rng::with_seed),
            launch,
        }
    }

    #[inline(always)]
    fn stamp(&self, site: &Site, kind: Kind) -> Stamp {
        let number = self.launch.first_sites[site.function.0] + site.instruction;
        Stamp::new(self.block.clocks.block, number, kind)
    }

    /// `address` is one that the access has used. `chunk` holds it, or a neighbouring lane's.
    #[inline(always)]
    fn add(&mut self, region: Region, address: u64, stamp: Stamp, bytes: Bytes, threads: Threads) {
        let Block {
            clocks,
            shared,
            habits,
            ..
        } = &mut *self.block;
        let record = Record {
            bytes,
            stamp,
            time: match stamp.kind().is_atomic() {
                true => clocks.time_of_atomic(threads.at(0)[0]),
                false => clocks.now,
            },
            threads,
        };
        let (launch, reporter) = (&*self.launch, &mut self.reporter);
        let judge = |memory, reporter| InLaunch {
            launch,
            clocks,
            reporter,
            memory,
            chunk: address - address % CHUNK,
            habits: *habits,
            is_repeated_by_all: self.is_repeated_by_all,
        };
        if region == Region::Shared {
            let (name, is_deliberate) = &self.shared_variables[place_in_shared_memory(address).0];
            if !is_deliberate {
                (shared.history(address)).add(record, &mut judge(Memory::Shared(name), reporter));
            }
            return;
        }
        let recent = &mut self.recent_shadows[(address >> 20) as usize % RECENT_SHADOWS];
        let shadow = recent_shadow(recent, self.races, address);
        let Some(chunk) = shadow
            .chunk(address)
            .filter(|_| !shadow.has_deliberate_races.load(Relaxed))
        else {
            return;
        };
        let mut judge = judge(Memory::Global(&shadow.extent), reporter);
        if launch.has_unordered_copies.load(Relaxed) && !stamp.kind().is_atomic() {
            (judge.reporter).compare_with_copies(record, judge.chunk, &judge.memory);
        }
        if stamp.kind() == Kind::Read && chunk.ignores_reads_of.load(Relaxed) == launch.blocks.start
        {
            return;
        }
        let mut history = lock(&chunk.history);
        let ignores_reads = history.add(record, &mut judge);
        let ignored = if ignores_reads {
            launch.blocks.start
        } else {
            0
        };
        chunk.ignores_reads_of.store(ignored, Relaxed);
    }

    /// `critical` and locks exclude only within a team in OpenMP, whatever the runtime does.
    fn is_team_lock(&mut self, event: &AccessedAtomically) -> bool {
        let mut locks = lock(&self.races.team_locks);
        if event.update == Some(Update::CompareExchange) && event.old == 0 && event.new != 0 {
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
        if self.shared_variables[place_in_shared_memory(event.address).0].1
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

    /// A bit for each group of threads of these warps.
    fn groups_of(&self, warps: u32) -> u32 {
        let (count, of_one) = (self.groups_per_warp, (1 << self.groups_per_warp) - 1);
        members(warps.into()).fold(0, |all, warp| all | of_one << (warp * count))
    }
}

#[inline(always)]
fn recent_shadow<'s>(
    recent: &'s mut Option<Arc<Shadow>>,
    races: &Races,
    address: u64,
) -> &'s Shadow {
    recent.take_if(|it| !it.extent.addresses.contains(&address));
    recent.get_or_insert_with(|| races.shadows.find_or_make(address))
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

impl KernelObserver for Follower<'_> {
    fn wants_accesses(&self) -> bool {
        true
    }

    fn wants_atomics(&self) -> bool {
        true
    }

    fn block_runs(&mut self, index: u64, is_new: bool) {
        let number = self.launch.blocks.start + index;
        if is_new {
            self.block.start(number, self.threads);
        } else if let Some(block) = lock(&self.launch.paused).remove(&number) {
            self.spare = Some(std::mem::replace(&mut self.block, block));
        }
    }

    fn block_paused(&mut self, is_finished: bool) {
        if !is_finished {
            let spare = self.spare.take().unwrap_or_default();
            let block = std::mem::replace(&mut self.block, spare);
            lock(&self.launch.paused).insert(block.clocks.block, block);
        }
    }

    fn accessed(&mut self, event: &Accessed) {
        let region = event.region;
        if !matches!(region, Region::Global | Region::Shared) || event.access.order != Order::Plain
        {
            return;
        }
        let kind = match event.action {
            Action::Read => Kind::Read,
            _ => Kind::Write,
        };
        let (site, stamp) = (&event.site, self.stamp(&event.site, kind));
        self.is_repeated_by_all = event.stores_one_value
            && self.launch.is_converted
            && (self.block.clocks).is_whole_group(site.first_thread as usize, site.lanes);
        record::each_chunk(
            event,
            #[inline(always)]
            |chunk, bytes, threads| {
                let address = chunk + u64::from(bytes.trailing_zeros());
                self.add(region, address, stamp, bytes, threads)
            },
        );
    }

    fn accessed_atomically(&mut self, event: &AccessedAtomically) -> Option<u64> {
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
        let has_failed = event.update == Some(Update::CompareExchange) && event.old == event.new;
        let writes = event.action != Action::Read && !has_failed;
        let is_public = region == Region::Global && !self.is_team_lock(event);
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
            self.block.habits.reads_atomically |= event.action == Action::Read && is_public;
        }
        let bytes = bytes_of(event);
        if bytes != 0 {
            let kind = if writes {
                Kind::AtomicWrite
            } else {
                Kind::AtomicRead
            };
            let stamp = self.stamp(&site, kind);
            self.add(
                region,
                address,
                stamp,
                bytes,
                Threads::from_to(thread, thread),
            );
        }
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
                (lock(&self.races.released).entry(address).or_default()).join(&views.device);
            }
        }
        older
    }

    fn fenced(&mut self, site: &Site, order: Order, scope: Scope) {
        if order == Order::Sequential && self.random.is_some() {
            self.launch.sequential_fences.fetch_add(1, Relaxed);
        }
        (self.block.clocks).fence(site.first_thread as usize, site.lanes, order, scope);
    }

    fn met(&mut self, site: &Site) {
        (self.block.clocks).meet(site.first_thread as usize, site.lanes);
    }

    fn opened_barrier(&mut self, barrier: &OpenedBarrier) {
        let [senders, receivers] = [barrier.arrived, barrier.released].map(|it| self.groups_of(it));
        (self.block.clocks).pass_barrier(senders, receivers, barrier.is_for_all);
    }

    fn finish(self: Box<Self>, _: &Totals) {
        self.reporter.finish();
    }
}

/// Judges one access to one chunk.
struct InLaunch<'a, 'r> {
    launch: &'a Launch,
    clocks: &'a Clocks,
    reporter: &'a mut Reporter<'r>,
    memory: Memory<'a>,
    chunk: u64,
    habits: Habits,
    is_repeated_by_all: bool,
}

impl Judge for InLaunch<'_, '_> {
    #[inline(always)]
    fn clocks(&self) -> &Clocks {
        self.clocks
    }

    #[inline(always)]
    fn settled_blocks(&self) -> u64 {
        self.launch.settled_blocks
    }

    #[inline(always)]
    fn is_earlier(&self, block: u64) -> bool {
        block < self.launch.blocks.start && self.launch.follows(block)
    }

    #[cold]
    fn found(&mut self, race: &Race) {
        let [old, new] = race.records.map(|it| it.stamp);
        if self.is_repeated_by_all && old == new {
            return;
        }
        let address = self.chunk + u64::from(race.byte);
        (self.reporter).between_threads(race, address, &self.memory, self.clocks, self.habits);
    }
}
