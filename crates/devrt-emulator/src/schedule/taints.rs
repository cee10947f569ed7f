//! Follows undefined bits through the endings that move values: calls, returns and collectives.

use devrt_simt::Collective;

use super::warp::Warp;
use crate::machine::Slot;
use crate::memory::Taint;
use crate::value::{Mask, TILE, lanes_of, tile_of};

impl Warp<'_> {
    /// Slots come with the base of their call.
    #[inline(never)]
    pub fn pass_taints(
        &mut self,
        lanes: Mask,
        (from, sources): (usize, &[Slot]),
        (to, targets): (usize, &[Slot]),
    ) {
        for (number, tile) in self.storage.tiles.iter_mut().enumerate() {
            if tile.taints.is_empty() {
                continue;
            }
            let lanes = tile_of(lanes, number);
            for (index, &target) in targets.iter().enumerate() {
                match sources.get(index) {
                    Some(&source) => tile.taints.copy((target, to), (source, from), lanes),
                    None => tile.taints.clear((target, to), lanes),
                }
            }
        }
    }

    /// For a collective that `lanes` wait at. `sources` has the second operand of each lane.
    pub fn share_taints(&mut self, kind: Collective, lanes: Mask, sources: &[u64]) {
        if self.storage.tiles.iter().all(|tile| tile.taints.is_empty()) {
            return;
        }
        let place = |lane: usize| {
            let group = self.waiting.iter().find(|it| it.lanes >> lane & 1 != 0)?;
            Some((self.ending(group.at), self.frames[group.at.frame].call.base))
        };
        let operand = |index: usize, lane: usize| {
            place(lane).map_or(Taint::CLEAN, |(ending, base)| {
                let taints = &self.storage.tiles[lane / TILE].taints;
                taints.get((ending.inputs[1 + index], base), lane % TILE)
            })
        };
        let results = Vec::from_iter(lanes_of(lanes).filter_map(|lane| {
            let source = sources[lane] as usize % sources.len();
            let taint = Taint::shared_by(kind, lanes, (lane, source), operand);
            Some((lane, place(lane)?, taint))
        }));
        for (lane, (ending, base), taint) in results {
            let taints = &mut self.storage.tiles[lane / TILE].taints;
            for (&output, taint) in ending.outputs.iter().zip([taint, Taint::CLEAN]) {
                taints.set((output, base), 1 << (lane % TILE), taint);
            }
        }
    }
}
