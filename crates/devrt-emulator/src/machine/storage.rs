//! A warp's registers and stacks, and the operands of an op.

use devrt_simt::{FunctionId, RegisterSet};

pub use super::slot::{Bank, Slot};
use super::taints::Taints;
use crate::memory::Stack;
use crate::value::{Mask, Values};

/// The output may be an input too.
#[derive(Clone)]
pub struct Operands {
    pub inputs: [Slot; 4],
    pub output: Slot,
    /// The index of the original instruction.
    pub instruction: u32,
}

impl Operands {
    pub const NONE: Self = Self {
        inputs: [Slot::UNUSED; 4],
        output: Slot::UNUSED,
        instruction: 0,
    };
}

/// What ops know of the call that they run in.
#[derive(Clone, Copy)]
pub struct Call {
    pub function: FunctionId,
    /// The index of its first register.
    pub base: usize,
    /// How high the stacks may grow.
    pub stack_limit: u64,
    /// How much more the same calls take on a card, modulo 2⁶⁴; `None` if that is unknown.
    pub card_excess: Option<u64>,
}

/// What 32 lanes own.
pub struct Tile {
    /// Those of each call.
    pub registers: Vec<Values>,
    pub transients: Vec<Values>,
    pub stack: Stack,
    pub taints: Taints,
}

/// What a warp that runs wave code has beside its tiles.
#[derive(Default)]
pub struct Wave {
    pub scalars: Vec<Values>,
    /// Those of the scalars, as of lane 0.
    pub taints: Taints,
    pub active: Mask,
    /// How many of those lanes are threads.
    pub active_threads: u64,
    /// The registers of the file that have been given their first value, and what draws it.
    pub named: RegisterSet,
    pub seed: u64,
}

impl Wave {
    pub fn start(&mut self, threads: Mask, seed: u64) {
        (self.active, self.active_threads) = (threads, threads.count_ones().into());
        (self.named, self.seed) = (RegisterSet::default(), seed);
    }
}

pub struct Storage {
    /// One for each 32 lanes of the warp.
    pub tiles: Vec<Tile>,
    /// The index of lane 0 within the block.
    pub first_thread: u32,
    /// The lanes that exist and have not exited.
    pub live: Mask,
    pub wave: Wave,
}

impl Storage {
    pub fn new(tiles: usize, first_thread: u32) -> Self {
        let tile = |_| Tile {
            registers: Vec::new(),
            transients: Vec::new(),
            stack: Stack::new(),
            taints: Taints::default(),
        };
        Self {
            tiles: (0..tiles).map(tile).collect(),
            first_thread,
            live: 0,
            wave: Wave::default(),
        }
    }

    #[inline(always)]
    pub fn make_room(&mut self, registers: usize, transients: usize) {
        let tile = &self.tiles[0];
        if tile.registers.len() < registers || tile.transients.len() < transients {
            self.grow(registers, transients);
        }
    }

    #[cold]
    fn grow(&mut self, registers: usize, transients: usize) {
        for tile in &mut self.tiles {
            for (bank, length) in [
                (&mut tile.registers, registers),
                (&mut tile.transients, transients),
            ] {
                bank.resize(length.max(bank.len()), Values::POISONED);
            }
        }
    }
}
