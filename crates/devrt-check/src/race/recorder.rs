//! Enters one host thread's accesses in the shadows, and passes on the races that this shows.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use devrt_emulator::Region;
use devrt_emulator::observe::{Accessed, place_in_shared_memory};

use super::block::{Block, Habits};
use super::clocks::Clocks;
use super::deliberate::is_deliberate;
use super::footprint::Footprint;
use super::history::{Judge, Race};
use super::read_log::ReadLog;
use super::recent::RecentShadows;
use super::record::{CHUNK, Kind, Record, Stamp};
use super::report::{Memory, Reporter};
use super::shadow::Shadow;
use super::timeline::Launch;
use super::view::Time;
use super::{Races, lock};

/// Of a read with uneven addresses, a piece with fewer lanes is not worth an entry in the log.
const FEWEST_LOGGED_LANES: u32 = 3;

pub struct Recorder<'r> {
    races: &'r Races,
    launch: Arc<Launch>,
    /// Each name, and whether the variable has deliberate races.
    shared_variables: Vec<(String, bool)>,
    recent_shadows: RecentShadows,
    log: ReadLog,
    reporter: Reporter<'r>,
}

impl<'r> Recorder<'r> {
    pub fn new(races: &'r Races, launch: Arc<Launch>, shared_variables: &[String]) -> Self {
        let named = |name: &String| (name.clone(), is_deliberate(name));
        Self {
            races,
            shared_variables: shared_variables.iter().map(named).collect(),
            recent_shadows: RecentShadows::new(),
            log: ReadLog::new(),
            reporter: Reporter::new(races, launch.clone()),
            launch,
        }
    }

    pub fn finish(self) {
        lock(&self.launch.found).extend(self.reporter.finish());
    }

    pub fn is_deliberate_in_shared_memory(&self, address: u64) -> bool {
        self.shared_variables[place_in_shared_memory(address).0].1
    }

    #[inline(always)]
    pub fn global(&mut self, block: &Block, event: &Accessed, stamp: Stamp) {
        let address = event.address(event.site.lanes.trailing_zeros() as usize);
        let shadow = self.recent_shadows.at(&self.races.shadows, stamp, address);
        let (launch, clocks) = (&*self.launch, &block.clocks);
        let is_put_off = stamp.kind() == Kind::Read
            && shadow.can_put_off_reads(launch.settled_blocks)
            && !launch.has_unordered_copies.load(Relaxed);
        let mut judge = InLaunch::new(launch, clocks, block.habits, &mut self.reporter);
        if self.log.is_full() || !is_put_off && self.log.has_reads_of(shadow) {
            judge.hand_over(&mut self.log);
        }
        judge.is_repeated_by_all = is_repeated_by_all(launch, clocks, event);
        Footprint::each_of(
            event,
            #[inline(always)]
            |footprint| {
                let is_long = || footprint.lanes >> (FEWEST_LOGGED_LANES - 1) != 0;
                match is_put_off && (event.step().is_some() || is_long()) {
                    true => (self.log).add(shadow, stamp, footprint, [clocks.now, clocks.floor]),
                    false => judge.enter_all(shadow, stamp, footprint),
                }
            },
        );
    }

    #[inline(never)]
    pub fn shared(&mut self, block: &mut Block, event: &Accessed, stamp: Stamp) {
        let address = event.address(event.site.lanes.trailing_zeros() as usize);
        let (name, false) = &self.shared_variables[place_in_shared_memory(address).0] else {
            return;
        };
        let (launch, clocks, time) = (&*self.launch, &block.clocks, block.clocks.now);
        let mut judge = InLaunch::new(launch, clocks, block.habits, &mut self.reporter);
        judge.is_repeated_by_all = is_repeated_by_all(launch, clocks, event);
        judge.varies = !event.stores_one_value;
        Footprint::each_of(event, |footprint| {
            footprint.each_record(stamp, time, |address, record| {
                let mut judge = judge.at(Memory::Shared(name), address);
                block.shared.history(address).add(record, &mut judge);
            })
        });
    }

    pub fn atomic(&mut self, block: &mut Block, region: Region, address: u64, record: Record) {
        let mut judge = InLaunch::new(
            &self.launch,
            &block.clocks,
            block.habits,
            &mut self.reporter,
        );
        if region == Region::Global {
            let shadow = self
                .recent_shadows
                .at(&self.races.shadows, record.stamp, address);
            if self.log.has_reads_of(shadow) {
                judge.hand_over(&mut self.log);
            }
            judge.enter(shadow, address, record);
        } else if let (name, false) = &self.shared_variables[place_in_shared_memory(address).0] {
            let mut judge = judge.at(Memory::Shared(name), address);
            block.shared.history(address).add(record, &mut judge);
        }
    }

    /// To be called before another host thread can run anything that happens after these reads.
    pub fn hand_over(&mut self, block: &Block) {
        InLaunch::new(
            &self.launch,
            &block.clocks,
            block.habits,
            &mut self.reporter,
        )
        .hand_over(&mut self.log);
    }
}

/// Whether this may be a store that clang has left to all threads of a converted kernel, as it does
/// with copies of structures. They store the same bytes, which does no harm.
#[inline(always)]
fn is_repeated_by_all(launch: &Launch, clocks: &Clocks, event: &Accessed) -> bool {
    event.stores_one_value
        && launch.is_converted
        && clocks.is_whole_group(event.site.first_thread as usize, event.site.lanes)
}

/// Judges the accesses of the block that is running.
struct InLaunch<'a, 'r> {
    launch: &'a Launch,
    clocks: &'a Clocks,
    habits: Habits,
    reporter: &'a mut Reporter<'r>,
    is_repeated_by_all: bool,
    /// Whether it is a store of several values.
    varies: bool,
}

/// The same, in one chunk.
struct InChunk<'c, 'a, 'r> {
    block: &'c mut InLaunch<'a, 'r>,
    memory: Memory<'c>,
    chunk: u64,
}

impl<'a, 'r> InLaunch<'a, 'r> {
    #[inline(always)]
    fn new(
        launch: &'a Launch,
        clocks: &'a Clocks,
        habits: Habits,
        reporter: &'a mut Reporter<'r>,
    ) -> Self {
        Self {
            launch,
            clocks,
            habits,
            reporter,
            is_repeated_by_all: false,
            varies: false,
        }
    }

    #[inline(always)]
    fn at<'c>(&'c mut self, memory: Memory<'c>, address: u64) -> InChunk<'c, 'a, 'r> {
        InChunk {
            block: self,
            memory,
            chunk: address - address % CHUNK,
        }
    }

    #[inline(never)]
    fn hand_over(&mut self, log: &mut ReadLog) {
        let has_copies = self.launch.has_unordered_copies.load(Relaxed);
        log.hand_over(self.launch.settled_blocks, has_copies, |shadow, reads| {
            reads.each_record(|address, record| self.enter(shadow, address, record))
        });
    }

    #[inline(never)]
    fn enter_all(&mut self, shadow: &Shadow, stamp: Stamp, footprint: Footprint) {
        let time = self.clocks.now;
        shadow.fetch_beyond(footprint.start);
        footprint.each_record(
            stamp,
            time,
            #[inline(always)]
            |address, record| self.enter(shadow, address, record),
        );
    }

    #[inline(always)]
    fn enter(&mut self, shadow: &Shadow, address: u64, record: Record) {
        let (launch, kind) = (self.launch, record.stamp.kind());
        if shadow.has_deliberate_races.load(Relaxed) {
            return;
        }
        if kind.writes() {
            shadow.enter_reads(launch.blocks.start, launch.settled_blocks);
        }
        let mut judge = self.at(Memory::Global(&shadow.extent), address);
        if launch.has_unordered_copies.load(Relaxed) {
            (judge.block.reporter).compare_with_copies(record, judge.chunk, &judge.memory);
        }
        if let Some(chunk) = shadow.chunk(address) {
            chunk.add(record, launch.blocks.start, &mut judge);
        }
    }
}

impl Judge for InChunk<'_, '_, '_> {
    #[inline(always)]
    fn floor(&self) -> Time {
        self.block.clocks.floor
    }

    fn knows(&self, thread: usize, record: &Record, other: usize) -> bool {
        (self.block.clocks).knows(thread, record.stamp.block(), other, record.time)
    }

    #[inline(always)]
    fn settled_blocks(&self) -> u64 {
        self.block.launch.settled_blocks
    }

    #[inline(always)]
    fn is_earlier(&self, block: u64) -> bool {
        let launch = self.block.launch;
        block < launch.blocks.start && launch.follows(block)
    }

    #[cold]
    fn found(&mut self, race: &Race) {
        let InLaunch {
            clocks,
            habits,
            reporter,
            is_repeated_by_all,
            varies,
            ..
        } = self.block;
        let [old, new] = race.records.map(|it| it.stamp);
        let scatters = *varies && race.is_within_one_access();
        if !(*is_repeated_by_all && old == new) {
            let address = self.chunk + u64::from(race.byte);
            reporter.between_threads(race, address, &self.memory, clocks, *habits, scatters);
        }
    }
}
