//! Finds out whether a block is only repeating itself.
//!
//! While a block is watched, each lane's whole state is hashed at the back edges of loops, and so is
//! the sum of the block's changes to memory. A hash not seen before is news. The block is stuck when
//! there is none and every lane that can run has come back to an earlier state. This covers loops
//! that do write, such as one that takes a lock to look at a flag.
//!
//! Watching is slow, so it is tried at growing intervals and given up once there is much news.

use std::collections::HashSet;

use super::schedule::Group;
use super::warp::Warp;
use crate::row::{LANES, Mask, lanes_of, mix};

/// For each warp of the block.
const FIRST_INTERVAL: u64 = 1 << 15;
const LAST_INTERVAL: u64 = 1 << 27;

/// When a block is watched next, in instructions.
pub struct Probes {
    effort: u64,
    interval: u64,
}

impl Probes {
    pub fn new(warps: usize) -> Self {
        Self {
            effort: 0,
            interval: FIRST_INTERVAL * warps as u64,
        }
    }

    /// Starts or ends a watch as is due, after a round of the block's warps.
    #[inline(always)]
    pub fn is_stuck(
        &mut self,
        watch: &mut Option<Box<Watch>>,
        effort: u64,
        warps: &[Warp],
    ) -> bool {
        self.effort += effort;
        self.effort >= self.interval && self.probe(watch, warps)
    }

    fn probe(&mut self, watch: &mut Option<Box<Watch>>, warps: &[Warp]) -> bool {
        match watch {
            Some(current) if current.allowance > 0 => return current.end_round(warps),
            Some(_) => {
                *watch = None;
                *self = Self {
                    effort: 0,
                    interval: (2 * self.interval).min(LAST_INTERVAL),
                };
            }
            None => {
                let allowance = self.interval / 256;
                *watch = Some(Box::new(Watch {
                    allowance,
                    ..Watch::default()
                }));
            }
        }
        false
    }
}

#[derive(Default)]
pub struct Watch {
    seen: HashSet<u64>,
    memory: u64,
    /// The news that may still come before the block counts as getting somewhere.
    allowance: u64,
    had_news: bool,
    /// By warp: the lanes that have repeated a state since the last news, and those hashed this round.
    repeated: [Mask; LANES],
    sampled: [Mask; LANES],
}

impl Watch {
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

    /// Hashes a group that has just taken a back edge.
    pub fn sample(&mut self, warp: &Warp, group: Group) {
        let storage = &warp.storage;
        let index = storage.first_thread as usize / LANES;
        if self.allowance == 0 || group.lanes & !(self.repeated[index] & self.sampled[index]) == 0 {
            return;
        }
        self.sampled[index] |= group.lanes;
        let calls = warp
            .frames
            .chain(group.at)
            .map(|at| (warp.frames[at.frame].code.function.0, at.segment));
        let place = calls.fold(0, |hash, (function, segment)| {
            mix(mix(hash, function as u64), segment as u64)
        });
        let registers = &storage.registers[1..warp.frames[group.at.frame].end()];
        for lane in lanes_of(group.lanes) {
            let stack = &storage.stack.rows[..storage.stack.tops[lane].div_ceil(8) as usize];
            let thread = mix(place, u64::from(storage.first_thread) + lane as u64);
            let state = registers
                .iter()
                .chain(stack)
                .fold(thread, |hash, row| mix(hash, row[lane]));
            if !self.is_news(state, 1 + (registers.len() + stack.len()) as u64 / 256) {
                self.repeated[index] |= 1 << lane;
            }
        }
    }

    fn is_news(&mut self, hash: u64, cost: u64) -> bool {
        let is_new = self.seen.insert(hash);
        if is_new {
            self.allowance = self.allowance.saturating_sub(cost);
            self.had_news = true;
            self.repeated = [0; LANES];
        }
        is_new
    }

    /// Whether each lane that can run has come back to an earlier state since the last news.
    fn all_repeat(&self, warp: &Warp) -> bool {
        warp.schedule.lanes() & !self.repeated[warp.storage.first_thread as usize / LANES] == 0
    }

    /// Whether the block is stuck.
    fn end_round(&mut self, warps: &[Warp]) -> bool {
        self.sampled = [0; LANES];
        !std::mem::take(&mut self.had_news) && warps.iter().all(|warp| self.all_repeat(warp))
    }
}
