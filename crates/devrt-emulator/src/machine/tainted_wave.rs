//! Follows undefined bits through the ops between a wave's lanes.
//!
//! Invariant: each method comes before its op, and with the same tile selected.

use devrt_simt::{Lanes, Undefined};

use super::active::Machine;
use super::storage::{Operands, Slot};
use super::taints::Needs;
use crate::memory::{History, Taint};
use crate::unwritten::Use;
use crate::value::{Mask, TILE, TileMask, lanes_of, tile_of};

/// The bits of a value that name a lane.
const LANE_BITS: u64 = 63;

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn wave_is_clean(&self) -> bool {
        let tiles = &self.storage.tiles;
        self.storage.wave.taints.is_empty() && tiles.iter().all(|tile| tile.taints.is_empty())
    }

    /// At the start of a segment: whether it names only clean registers.
    pub fn wave_starts_clean(&mut self, [scalars, vectors]: &[Needs; 2]) -> bool {
        let all = (TileMask::MAX, TileMask::MAX);
        let mut is_tainted = self.storage.wave.taints.sweep(all, 0, scalars);
        for tile in &mut self.storage.tiles {
            is_tainted |= tile.taints.sweep(all, 0, vectors);
        }
        !is_tainted
    }

    pub fn follow_lanes(&mut self, op: &Operands, kind: Lanes) {
        let [first, second] = [op.inputs[0], op.inputs[1]];
        match kind {
            Lanes::Activate => self.check_mask(op),
            Lanes::Ballot => self.follow_ballot(op),
            Lanes::OwnBit => {
                let taint = self.taint(first, 0);
                let lanes = (taint.undefined.bits >> self.tile_start()) as TileMask & self.active;
                self.clear_taint(op.output, self.active);
                if lanes != 0 {
                    self.set_taint(op.output, lanes, taint.spread(u64::MAX));
                }
            }
            Lanes::Read | Lanes::ReadFirst => {
                let mut taint = self.taint_in_wave(first, self.lane_to_read(op, kind));
                if kind == Lanes::Read {
                    taint = steered(taint, self.taint(second, 0));
                }
                self.set_taint(op.output, 1, taint);
            }
            Lanes::Write => {
                let taint = steered(self.taint(first, 0), self.taint(second, 0));
                self.set_taint_in_wave(op.output, self.lane_named(second), taint);
            }
            Lanes::Gather | Lanes::Scatter => {
                let routes = self.routes(op, kind);
                let taints = Vec::from_iter(lanes_of(self.group).map(|lane| {
                    routes[lane].map_or(Taint::CLEAN, |source| {
                        let chooser = if kind == Lanes::Gather { lane } else { source };
                        let choice = self.taint_in_wave(second, chooser);
                        steered(self.taint_in_wave(first, source), choice)
                    })
                }));
                for (lane, taint) in lanes_of(self.group).zip(taints) {
                    self.set_taint_in_wave(op.output, lane, taint);
                }
            }
        }
    }

    fn taint_in_wave(&mut self, slot: Slot, lane: usize) -> Taint {
        self.in_tile(lane / TILE, |it| it.taint(slot, lane % TILE))
    }

    fn set_taint_in_wave(&mut self, slot: Slot, lane: usize, taint: Taint) {
        self.in_tile(lane / TILE, |it| {
            it.set_taint(slot, 1 << (lane % TILE), taint)
        });
    }

    fn follow_ballot(&mut self, op: &Operands) {
        let (mut result, mut bits) = (Taint::CLEAN, 0);
        for tile in 0..self.tiles() {
            let tainted = self.in_tile(tile, |it| it.tainted_lanes(&op.inputs[..1]));
            for lane in lanes_of(Mask::from(tainted) << (tile * TILE)) {
                let taint = self.taint_in_wave(op.inputs[0], lane);
                if taint.undefined.bits != 0 {
                    result = if bits == 0 { taint } else { result };
                    bits |= 1 << lane;
                }
            }
        }
        (result.undefined, result.history) = (Undefined::computed(bits), History::Other);
        self.set_taint(op.output, 1, result);
    }

    /// To choose the active lanes is how a wave branches.
    fn check_mask(&mut self, op: &Operands) {
        let taint = self.taint(op.inputs[0], 0);
        let lanes = taint.undefined.bits & self.storage.live;
        for tile in (0..self.tiles()).filter(|&tile| tile_of(lanes, tile) != 0) {
            self.in_tile(tile, |it| {
                it.tell_use(op, tile_of(lanes, tile), taint, Use::Branch)
            });
        }
        if lanes != 0 {
            // The masks that bring the lanes together again come from the same comparison.
            self.storage.wave.taints.forgive(taint.blame.tag);
        }
    }
}

/// Of a value whose lane was chosen by another.
fn steered(value: Taint, choice: Taint) -> Taint {
    Some(choice.spread(LANE_BITS))
        .filter(|it| !it.is_clean())
        .unwrap_or(value)
}
