//! Finds data races: two accesses to the same byte, one a write and one not atomic, of which neither
//! happens before the other.
//!
//! It follows FastTrack (Flanagan and Freund, 2009) with the orders and scopes of PTX's memory
//! model. Each lane is a thread. Barriers, collectives, and releases that are acquired make order;
//! the turns that the emulator gives to warps and blocks make none. It departs from them in these
//! ways, each of which can only hide a race:
//!
//! - It remembers few of a byte's readers ([`history`]).
//! - A shuffle or vote orders its lanes, and an acquire gets all that was ever released there.
//! - A fence acquires what another thread of the team had read before they met.
//! - A thread that has synchronised with very many teams is taken to know all they do ([`view`]).
//! - Volatile accesses count as atomic, unless an update is seen to be lost. Atomics of any scope do
//!   not race with each other.
//!
//! In one way it is stricter, as OpenMP is: `critical` and locks order nothing between teams.
//!
//! In machine code, orders have to be guessed ([`waves`]).

mod advice;
mod assigned;
mod atomics;
mod block;
mod clocks;
mod code;
mod deliberate;
mod footprint;
mod hash;
mod history;
mod kernel;
mod read_log;
mod recent;
mod record;
mod recorder;
mod report;
mod shadow;
mod statements;
mod timeline;
mod verdict;
mod view;
mod wave_clocks;
mod waves;
mod weak;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use devrt_emulator::observe::{Copied, Launched};
use devrt_emulator::{Extent, KernelObserver, MemoryKind, Observer};

pub use self::code::is_first_guess;
use self::hash::Map;
use self::kernel::Follower;
use self::record::{BLOCKS, CHUNK, SITES};
use self::report::{Memory, Reporter};
use self::shadow::Shadows;
use self::timeline::{Timeline, Transfer};
use self::verdict::Found;
use self::view::View;
use crate::checker::Sink;
use crate::mappings::Mappings;
use crate::order::Order;
use crate::sync::lock;

/// The most device memory at one time. The checkers' shadows may take ten times as much.
const MOST_BYTES: u64 = 4 << 30;

pub struct Races {
    sink: Arc<dyn Sink>,
    mappings: Arc<Mappings>,
    order: Arc<Order>,
    seed: Option<u64>,
    shadows: Shadows,
    device_bytes: AtomicU64,
    timeline: Mutex<Timeline>,
    /// What threads have released to other blocks, by the address that they wrote.
    released: Mutex<Map<View>>,
    /// The addresses of OpenMP's locks in global memory.
    team_locks: Mutex<Map<()>>,
}

impl Races {
    pub fn new(
        sink: Arc<dyn Sink>,
        mappings: Arc<Mappings>,
        order: Arc<Order>,
        seed: Option<u64>,
    ) -> Self {
        Self {
            sink,
            mappings,
            order,
            seed,
            shadows: Shadows::default(),
            device_bytes: 0.into(),
            timeline: Mutex::new(Timeline::new()),
            released: Mutex::default(),
            team_locks: Mutex::default(),
        }
    }

    fn report(&self, found: Vec<Found>) {
        (verdict::findings(found).into_iter()).for_each(|finding| self.sink.report(finding));
    }

    /// Compares a copy with what launches have done so far. They see to the rest themselves.
    fn check(&self, transfer: Transfer) {
        let launches = lock(&self.timeline).add(transfer.clone());
        let Some(shadow) = self.shadows.find(transfer.addresses.start) else {
            return;
        };
        let (start, end) = (transfer.addresses.start, transfer.addresses.end);
        for launch in launches {
            if transfer.writes {
                shadow.enter_reads(launch.blocks.start, launch.settled_blocks);
            }
            let mut reporter = Reporter::new(self, launch.clone());
            for address in (start - start % CHUNK..end).step_by(CHUNK as usize) {
                let Some(chunk) = shadow.touched_chunk(address) else {
                    continue;
                };
                let records = lock(&chunk.history).records().to_vec();
                let is_of_launch = |it: &record::Record| launch.blocks.contains(&it.stamp.block());
                for record in records.into_iter().filter(is_of_launch) {
                    let memory = Memory::Global(&shadow.extent);
                    reporter.compare_with_copy(record, address, &memory, &transfer);
                }
            }
            self.report(reporter.finish().collect());
        }
    }
}

fn device_bytes(extent: &Extent) -> u64 {
    match extent.origin.kind() {
        MemoryKind::Device | MemoryKind::Managed => extent.size(),
        MemoryKind::Pinned | MemoryKind::Registered => 0,
    }
}

impl Observer for Races {
    fn allocated(&self, extent: &Extent) {
        let bytes = device_bytes(extent);
        let total = self.device_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if total > MOST_BYTES {
            self.sink.refuse(format!(
                "--check follows at most {} GiB of device memory, and the program has {} MiB\n\
                 help: check it on a smaller input, which shows the same mistakes",
                MOST_BYTES >> 30,
                total >> 20
            ));
        }
        self.shadows.insert(extent.clone());
    }

    fn freed(&self, extent: &Extent) {
        (self.device_bytes).fetch_sub(device_bytes(extent), Ordering::Relaxed);
        self.shadows.remove(extent);
    }

    fn copied(&self, copy: &Copied) {
        // Held, so that the timeline has operations in their order.
        let mut timeline = lock(&self.timeline);
        let operation = self.order.begin();
        timeline.forget_settled(&self.order);
        drop(timeline);
        let ends = [(copy.from, false), (copy.to, true)];
        for (start, writes) in ends.into_iter().filter(|_| !operation.is_part_of_mapping) {
            if let Some(start) = start {
                self.check(Transfer {
                    operation: operation.clone(),
                    addresses: start..start + copy.bytes,
                    writes,
                });
            }
        }
        self.order.end(operation.id);
    }

    fn launch_started(&self, launched: &Launched) {
        let mut timeline = lock(&self.timeline);
        timeline.forget_settled(&self.order);
        if timeline.is_quiet() {
            *lock(&self.released) = Map::default();
            lock(&self.team_locks).clear();
        }
        let launch = timeline.start(launched, self.order.begin());
        drop(timeline);
        let functions = launched.program.functions.iter();
        let sites: u64 = functions.map(|it| it.lines.len() as u64).sum();
        if launch.blocks.end > BLOCKS || sites >= SITES {
            self.sink.refuse(format!(
                "--check follows at most {BLOCKS} teams in all, and programs of {SITES} instructions\n\
                 help: check a smaller part of the program"
            ));
        }
    }

    fn kernel_observer(&self, launched: &Launched) -> Option<Box<dyn KernelObserver + '_>> {
        let launch = lock(&self.timeline).running(launched.id)?;
        Some(Box::new(Follower::new(self, launch, launched)))
    }

    fn launch_ended(&self, launched: &Launched) {
        let timeline = lock(&self.timeline);
        if let Some(launch) = timeline.running(launched.id) {
            self.report(std::mem::take(&mut lock(&launch.found)));
            timeline.end(&launch);
            self.order.end(launch.operation.id);
        }
    }
}
