//! Follows undefined bits from register to register, and tells observers when they are used.
//!
//! Invariant: each method comes before its op, whose inputs are then still in their registers.

use devrt_simt::{Collective, Comparison, Operation};

use super::active::Machine;
use super::storage::{Bank, Operands, Slot};
use super::taints::{Needs, Taints};
use crate::memory::Taint;
use crate::observe::Site;
use crate::unwritten::Use;
use crate::value::{Mask, TILE, TileMask, first_lane, lanes_of};

impl Machine<'_, '_> {
    /// At the start of a segment: whether the active lanes read only clean registers in it.
    #[inline(always)]
    pub fn starts_clean(&mut self, needs: &Needs) -> bool {
        let (lanes, base) = ((self.active, self.live()), self.call.base);
        !self.taints_mut().sweep(lanes, base, needs)
    }

    /// The active lanes in which any of these is tainted.
    #[inline(always)]
    pub(super) fn tainted_lanes(&self, slots: &[Slot]) -> TileMask {
        let lanes = |&slot: &Slot| match slot.bank {
            Bank::Scalar => self.storage.wave.taints.lanes((slot, 0)).wrapping_neg(),
            _ => self.taints().lanes((slot, self.call.base)),
        };
        slots.iter().map(lanes).fold(0, |all, lanes| all | lanes) & self.active
    }

    #[inline(always)]
    pub(super) fn taint(&self, slot: Slot, lane: usize) -> Taint {
        self.first_taint(slot, 1 << lane).0
    }

    /// The taint in the first of `lanes`, and those of them that have the same.
    #[inline(always)]
    pub(super) fn first_taint(&self, slot: Slot, lanes: TileMask) -> (Taint, TileMask) {
        match slot.bank {
            Bank::Scalar => (self.storage.wave.taints.get((slot, 0), 0), lanes),
            _ => self.taints().first((slot, self.call.base), lanes),
        }
    }

    /// A scalar is written with only lane 0 active, so that is where its taint is.
    #[inline(always)]
    fn taints_of(&mut self, slot: Slot) -> &mut Taints {
        match slot.bank {
            Bank::Scalar => &mut self.storage.wave.taints,
            _ => self.taints_mut(),
        }
    }

    #[inline(always)]
    pub(super) fn set_taint(&mut self, slot: Slot, lanes: TileMask, taint: Taint) {
        let base = self.call.base;
        self.taints_of(slot).set((slot, base), lanes, taint);
    }

    #[inline(always)]
    pub fn clear_taint(&mut self, slot: Slot, lanes: TileMask) {
        let base = self.call.base;
        self.taints_of(slot).clear((slot, base), lanes);
    }

    /// Shows the taint of an operation's result in each lane that has a tainted input. Lanes that
    /// are sure to have the same come together.
    fn each_result(
        &mut self,
        operation: Operation,
        inputs: &[Slot],
        mut visit: impl FnMut(&mut Self, TileMask, Taint),
    ) {
        let mut rest = self.tainted_lanes(inputs);
        while rest != 0 {
            let (mut lanes, mut values, mut taints) = (rest, [0; 4], [Taint::CLEAN; 4]);
            for (index, &input) in inputs.iter().enumerate() {
                values[index] = self.values(input).lane(first_lane(rest));
                (taints[index], lanes) = self.first_taint(input, lanes);
            }
            let steers = operation.steering_inputs(taints.map(|taint| taint.undefined));
            for (index, &input) in inputs.iter().enumerate().filter(|it| steers[it.0]) {
                let input = self.values(input);
                if !input.form().is_uniform() {
                    let differs = |&lane: &usize| input.lane(lane) != values[index];
                    lanes &= lanes_of(lanes)
                        .find(differs)
                        .map_or(lanes, |end| (1 << end) - 1);
                }
            }
            visit(self, lanes, Taint::after(operation, values, taints));
            rest &= !lanes;
        }
    }

    #[inline(always)]
    pub fn follow_operation(&mut self, op: &Operands, operation: Operation, arity: usize) {
        let tainted = self.tainted_lanes(&op.inputs[..arity]);
        self.clear_taint(op.output, self.active & !tainted);
        if tainted != 0 {
            self.each_result(operation, &op.inputs[..arity], |machine, lanes, taint| {
                machine.set_taint(op.output, lanes, taint)
            });
        }
    }

    /// For an op whose output depends on all of its first input.
    pub fn follow_whole(&mut self, op: &Operands) {
        for lane in lanes_of(self.active) {
            let taint = self.taint(op.inputs[0], lane).spread(u64::MAX);
            self.set_taint(op.output, 1 << lane, taint);
        }
    }

    /// For a collective that the active lanes carry out at once, if its mask names just them.
    pub fn follow_collective(&mut self, op: &Operands, kind: Collective) {
        let (active, live) = (self.active, self.live());
        let differs = |mask: u64| mask as TileMask & live != active;
        if kind.operands() == 0 || self.values(op.inputs[0]).lanes_where(differs) & active != 0 {
            return;
        }
        if self.tainted_lanes(&op.inputs[1..=kind.operands()]) == 0 {
            return self.clear_taint(op.output, active);
        }
        let taints: [Taint; TILE] = std::array::from_fn(|lane| {
            let source = self.values(op.inputs[2]).lane(lane) as usize % TILE;
            let operand = |index: usize, lane| self.taint(op.inputs[1 + index], lane);
            Taint::shared_by(kind, active.into(), (lane, source), operand)
        });
        lanes_of(active).for_each(|lane| self.set_taint(op.output, 1 << lane, taints[lane]));
    }

    pub fn check_branch(&mut self, op: &Operands, comparison: Comparison) {
        let operation = Operation::Compare(comparison);
        self.each_result(operation, &op.inputs[..2], |machine, lanes, taint| {
            machine.tell_use(op, lanes, taint, Use::Branch)
        });
    }

    /// For an op that uses these bits of an input.
    #[inline(always)]
    pub fn check_use(&mut self, op: &Operands, (input, bits): (usize, u64), how: Use) {
        for lane in lanes_of(self.tainted_lanes(&[op.inputs[input]])) {
            let taint = self.taint(op.inputs[input], lane).spread(bits);
            self.tell_use(op, 1 << lane, taint, how);
        }
    }

    /// Does nothing if no bit is undefined.
    pub(super) fn tell_use(&mut self, op: &Operands, lanes: TileMask, taint: Taint, how: Use) {
        if taint.undefined.bits != 0 {
            let site = self.site_in_source(op, lanes);
            for observer in &mut self.worker.observers {
                observer.used_unwritten(&site, taint.blame.tag, how);
            }
        }
    }

    pub fn note_call(&mut self, op: &Operands) {
        for tile in &mut self.storage.tiles {
            tile.taints.last_call = Some((self.call.function, op.instruction));
        }
    }

    /// For a function without source lines, such as `printf`, it gives the call.
    pub(super) fn site_in_source(&self, op: &Operands, lanes: TileMask) -> Site {
        let mut site = self.site(Mask::from(lanes) << self.tile_start(), op.instruction);
        let functions = &self.worker.context.image.program.functions;
        if let Some(call) = self.taints().last_call
            && functions[site.function.0].sources.is_empty()
        {
            (site.function, site.instruction) = call;
        }
        site
    }
}
