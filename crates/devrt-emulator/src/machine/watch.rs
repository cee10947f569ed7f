//! Finds out whether a block is only repeating itself.
//!
//! While a block is watched, each lane's whole state is hashed at the back edges of loops, and so is
//! the sum of the block's changes to memory. A hash not seen before is news. The block is stuck when
//! there is none and every lane that can run has come back to an earlier state. This covers loops
//! that do write, such as one that takes a lock to look at a flag.

use std::collections::HashSet;

use crate::card::MAX_BLOCK_THREADS;
use crate::value::{Mask, TILE, lanes_of, mix};

const MOST_WARPS: usize = MAX_BLOCK_THREADS as usize / TILE;

#[derive(Default)]
pub struct Watch {
    seen: HashSet<u64>,
    memory: u64,
    /// The news that may still come before the block counts as getting somewhere.
    allowance: u64,
    had_news: bool,
    seemed_stuck: bool,
    /// By warp: the lanes that have repeated a state since the last news, and those hashed this round.
    repeated: [Mask; MOST_WARPS],
    sampled: [Mask; MOST_WARPS],
}

impl Watch {
    pub fn new(allowance: u64) -> Self {
        Self {
            allowance,
            ..Self::default()
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.allowance == 0
    }

    pub fn give_up(&mut self) {
        self.allowance = 0;
    }

    pub fn note_store(&mut self, place: u64, old: u64, new: u64) {
        if old != new && self.allowance > 0 {
            let place = mix(0, place);
            self.memory ^= mix(place, old) ^ mix(place, new);
            self.is_news(self.memory, 1);
        }
    }

    /// For lanes that have just taken a back edge. `state` gives a lane's hash and what it cost.
    pub fn sample(&mut self, warp: usize, lanes: Mask, state: impl Fn(usize) -> (u64, u64)) {
        if self.allowance == 0 || lanes & !(self.repeated[warp] & self.sampled[warp]) == 0 {
            return;
        }
        self.sampled[warp] |= lanes;
        for lane in lanes_of(lanes) {
            let (hash, cost) = state(lane);
            if !self.is_news(hash, cost) {
                self.repeated[warp] |= 1 << lane;
            }
        }
    }

    /// The same for a wave, which has one state for all its lanes.
    pub fn sample_wave(&mut self, warp: usize, lanes: Mask, state: impl Fn() -> (u64, u64)) {
        if self.allowance == 0 || self.repeated[warp] & self.sampled[warp] != 0 {
            return;
        }
        self.sampled[warp] = lanes;
        let (hash, cost) = state();
        if !self.is_news(hash, cost) {
            self.repeated[warp] = lanes;
        }
    }

    fn is_news(&mut self, hash: u64, cost: u64) -> bool {
        let is_new = self.seen.insert(hash);
        if is_new {
            self.allowance = self.allowance.saturating_sub(cost);
            // It was not stuck after all: its runnable lanes repeat their work for one that waits
            // at a barrier and is getting somewhere, or another block has written.
            if self.seemed_stuck {
                self.give_up();
            }
            self.had_news = true;
            self.repeated = [0; MOST_WARPS];
        }
        is_new
    }

    /// Whether the block is stuck. `runnable` has the lanes of each warp that can run.
    pub fn end_round(&mut self, runnable: impl Iterator<Item = Mask>) -> bool {
        self.sampled = [0; MOST_WARPS];
        let mut warps = runnable.zip(self.repeated);
        let is_stuck = !std::mem::take(&mut self.had_news)
            && warps.all(|(lanes, repeated)| lanes & !repeated == 0);
        self.seemed_stuck |= is_stuck;
        is_stuck
    }
}
