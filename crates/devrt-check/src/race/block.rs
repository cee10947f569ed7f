//! All that is kept for a block while it runs.

use devrt_emulator::observe::place_in_shared_memory;

use super::clocks::Clocks;
use super::hash::Map;
use super::history::History;
use super::record::CHUNK;
use super::view::{Time, View};
use super::weak::LastWrites;

#[derive(Default)]
pub struct Block {
    pub clocks: Clocks,
    pub shared: SharedShadow,
    /// What its threads have released to each other, by the address that they wrote.
    pub released: Map<View>,
    /// Of shared memory.
    pub last_writes: LastWrites,
    /// By thread, if that was its last atomic access: the address, the value and the time.
    pub volatile_loads: Map<(u64, u64, Time)>,
    pub habits: Habits,
    /// In wave code: the groups of addresses that it has read atomically since its last fence.
    pub read_groups: Map<()>,
}

/// What the block has done so far, from which a report guesses at the mistake.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub takes_locks: bool,
    pub reads_atomically: bool,
    /// Of a `volatile` variable.
    pub loses_updates: bool,
    /// Only noted in wave code.
    pub swaps_in_global_memory: bool,
}

impl Block {
    pub fn start(&mut self, number: u64, threads: usize) {
        self.clocks.start(number, threads);
        self.shared.clear();
        self.released.clear();
        self.last_writes.clear();
        self.volatile_loads.clear();
        self.read_groups.clear();
        self.habits = Habits::default();
    }
}

#[derive(Default)]
pub struct SharedShadow {
    /// By variable and chunk.
    histories: Vec<Vec<History>>,
    touched: Vec<(usize, usize)>,
}

impl SharedShadow {
    /// Variables start at the start of a chunk.
    #[inline]
    pub fn history(&mut self, address: u64) -> &mut History {
        let (variable, offset) = place_in_shared_memory(address);
        let chunk = (offset / CHUNK) as usize;
        if self.histories.len() <= variable {
            self.histories.resize_with(variable + 1, Vec::new);
        }
        let histories = &mut self.histories[variable];
        if histories.len() <= chunk {
            histories.resize_with(chunk + 1, History::default);
        }
        if histories[chunk].records().is_empty() {
            self.touched.push((variable, chunk));
        }
        &mut histories[chunk]
    }

    fn clear(&mut self) {
        for (variable, chunk) in self.touched.drain(..) {
            self.histories[variable][chunk].clear();
        }
    }
}
