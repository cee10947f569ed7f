//! Sets a [`Watch`] on a block now and then, and shows it the lanes' states.
//!
//! Watching is slow, so it is tried at growing intervals and given up once there is much news.

use super::groups::Group;
use super::warp::Warp;
use crate::machine::Watch;
use crate::value::{TILE, mix};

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
            Some(current) if !current.has_given_up() => {
                return current.end_round(warps.iter().map(|warp| warp.schedule.lanes()));
            }
            Some(_) => {
                *watch = None;
                *self = Self {
                    effort: 0,
                    interval: (2 * self.interval).min(LAST_INTERVAL),
                };
            }
            None => *watch = Some(Box::new(Watch::new(self.interval / 256))),
        }
        false
    }
}

/// Hashes a group that has just taken a back edge.
pub fn sample(watch: &mut Watch, warp: &Warp, group: Group) {
    let calls = warp
        .frames
        .chain(group.at)
        .map(|at| (warp.frames[at.frame].code.function.0, at.segment));
    let place = calls.fold(0, |hash, (function, segment)| {
        mix(mix(hash, function as u64), segment as u64)
    });
    if warp.plan.context.image.card.runs_wave_code {
        return watch.sample_wave(warp.index, group.lanes, || {
            let (state, rows) = warp.digest_of_wave();
            (mix(mix(place, warp.index as u64), state), 4 + rows / 16)
        });
    }
    watch.sample(warp.index, group.lanes, |lane| {
        let thread = mix(place, u64::from(warp.storage.first_thread) + lane as u64);
        let (tile, lane) = (&warp.storage.tiles[lane / TILE], lane % TILE);
        let registers = &tile.registers[..warp.frames[group.at.frame].end()];
        let stack = &tile.stack.rows[..tile.stack.tops.lane(lane).div_ceil(8) as usize];
        let words = registers.iter().map(|values| values.lane(lane));
        let state = words
            .chain(stack.iter().map(|row| row[lane]))
            .fold(thread, mix);
        (state, 1 + (registers.len() + stack.len()) as u64 / 256)
    });
}
