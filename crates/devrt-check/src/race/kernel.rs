//! Follows the blocks that one host thread runs.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use devrt_emulator::observe::{
    Accessed, AccessedAtomically, Action, Launched, OpenedBarrier, Site, Totals,
};
use devrt_emulator::{KernelObserver, Region};
use devrt_simt::{Order, Scope};
use fastrand::Rng;

use super::block::Block;
use super::clocks::members;
use super::record::{Kind, Stamp};
use super::recorder::Recorder;
use super::timeline::Launch;
use super::view::GROUP;
use super::{Races, lock};

pub struct Follower<'r> {
    pub races: &'r Races,
    pub launch: Arc<Launch>,
    pub block: Box<Block>,
    pub recorder: Recorder<'r>,
    /// With a seed.
    pub random: Option<Rng>,
    /// Takes the place of a block that pauses.
    spare: Option<Box<Block>>,
    threads: usize,
    /// A warp has this many groups of threads.
    groups_per_warp: usize,
}

impl<'r> Follower<'r> {
    pub fn new(races: &'r Races, launch: Arc<Launch>, launched: &Launched) -> Self {
        Self {
            races,
            block: Box::default(),
            recorder: Recorder::new(races, launch.clone(), launched.shared_variables),
            random: races.seed.map(Rng::with_seed),
            spare: None,
            threads: launched.launch.block.iter().product::<u32>() as usize,
            groups_per_warp: launched.card.lanes() as usize / GROUP,
            launch,
        }
    }

    #[inline(always)]
    pub fn number_of(&self, site: &Site) -> u32 {
        self.launch.first_sites[site.function.0] + site.instruction
    }

    #[inline(always)]
    pub fn stamp(&self, site: &Site, kind: Kind) -> Stamp {
        Stamp::new(self.block.clocks.block, self.number_of(site), kind)
    }

    /// A bit for each group of threads of these warps.
    fn groups_of(&self, warps: u32) -> u32 {
        let (count, of_one) = (self.groups_per_warp, (1 << self.groups_per_warp) - 1);
        members(warps.into()).fold(0, |all, warp| all | of_one << (warp * count))
    }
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
            if self.launch.is_wave_code() {
                let lanes = self.groups_per_warp * GROUP;
                self.block.clocks.waves.start(self.threads, lanes);
            }
        } else if let Some(block) = lock(&self.launch.paused).remove(&number) {
            self.spare = Some(std::mem::replace(&mut self.block, block));
        }
    }

    fn block_paused(&mut self, is_finished: bool) {
        self.recorder.hand_over(&self.block);
        if !is_finished {
            let spare = self.spare.take().unwrap_or_default();
            let block = std::mem::replace(&mut self.block, spare);
            lock(&self.launch.paused).insert(block.clocks.block, block);
        }
    }

    fn accessed(&mut self, event: &Accessed) {
        if event.access.order != Order::Plain {
            return;
        }
        if self.launch.is_wave_code() {
            return self.follow_in_wave(event);
        }
        let kind = match event.action {
            Action::Read => Kind::Read,
            _ => Kind::Write,
        };
        let stamp = self.stamp(&event.site, kind);
        match event.region {
            Region::Global => self.recorder.global(&self.block, event, stamp),
            Region::Shared => self.recorder.shared(&mut self.block, event, stamp),
            Region::Local | Region::Constant => {}
        }
    }

    fn accessed_atomically(&mut self, event: &AccessedAtomically) -> Option<u64> {
        self.follow_atomic(event)
    }

    fn fenced(&mut self, site: &Site, order: Order, scope: Scope) {
        if self.launch.is_wave_code() {
            return self.fence_in_wave(site, order, scope);
        }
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
        self.recorder.finish();
    }
}
