//! Values that come from another lane, or from a register that is chosen at run time.

use devrt_simt::{Comparison, Integer, Operation, Test, Value};

use super::Alu;
use crate::decode::{Dpp, Operand, Permutation};

const ROW: u64 = 16;

impl Alu<'_, '_> {
    /// For the instructions that do not just write a value to a register of each active lane.
    pub(super) fn moves_between_registers(&mut self) -> Option<()> {
        todo!()
    }

    pub(super) fn across_lanes(&mut self, name: &str, sources: &[Value]) -> Option<Value> {
        let first = self.instruction.sources.first()?;
        Some(match (name, sources) {
            ("mbcnt_lo_u32", &[mask, b]) => self.count_below(mask, 0, b),
            ("mbcnt_hi_u32", &[mask, b]) => self.count_below(mask, 32, b),
            ("permlane16" | "permlanex16", &[_, low, high]) => {
                let selectors = self.join([low, high], 32);
                let lane = self.chosen_in_group(selectors, ROW);
                let lane = self.compute_with(Operation::Xor, lane, if name == "permlane16" { 0 } else { ROW });
                let [fetches_inactive, reads_zero] = [1, 2].map(|bit| self.instruction.op_sel & bit != 0);
                self.gather(first, lane, u64::MAX, fetches_inactive, reads_zero)
            }
            // A wave of 32 lanes has no other half, and writes nothing.
            ("permlane64", &[_]) if self.wave.lanes() == 32 => self.read(self.instruction.results.first()?)?,
            ("permlane64", &[_]) => {
                let lane = self.wave.lane();
                let lane = self.compute_with(Operation::Xor, lane, 32);
                self.gather(first, lane, u64::MAX, true, false)
            }
            _ => return None,
        })
    }

    /// `addend`, plus the ones of `mask` below this lane. Its lowest bit stands for lane `first`.
    fn count_below(&mut self, mask: Value, first: u64, addend: Value) -> Value {
        use Operation::*;
        let (lane, int) = (self.wave.lane(), Integer::S32);
        let position = self.compute_with(Subtract, lane, first);
        let position = self.compute_with(Maximum(int), position, 0);
        // With all ones it gives the lane's number, which should stay a line.
        let count = match self.wave.known(mask).map(|bits| bits as u32) {
            Some(u32::MAX) => self.compute_with(Minimum(int), position, 32),
            _ => {
                let below = self.ones_below(position);
                let below = self.compute(And, &[below, mask]);
                self.compute(CountOnes(int), &[below])
            }
        };
        self.compute(Add, &[count, addend])
    }

    pub(super) fn permuted(&mut self, operand: &Operand, dpp: Dpp) -> Value {
        use Operation::{Add, And, Or, Xor};
        use Permutation::*;
        let lanes_where = |holds: &dyn Fn(u64) -> bool| (0..64).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane);
        let (all, own) = (u64::MAX, self.wave.lane());
        let by = |this: &mut Self, operation, number| this.compute_with(operation, own, number);
        let row = by(self, And, !(ROW - 1));
        let (lane, in_range) = match dpp.permutation {
            Quad(selectors) => {
                let selectors = self.number(selectors.into());
                (self.chosen_in_group(selectors, 4), all)
            }
            Eight(selectors) => {
                let selectors = self.number(selectors.into());
                (self.chosen_in_group(selectors, 8), all)
            }
            RowShiftLeft(count) => (by(self, Add, count.into()), lanes_where(&|lane| lane % ROW + u64::from(count) < ROW)),
            RowShiftRight(count) => (by(self, Add, 64 - u64::from(count)), lanes_where(&|lane| lane % ROW >= count.into())),
            RowRotateRight(count) => {
                let (lower, within) = (by(self, Add, 64 - u64::from(count)), self.number(ROW - 1));
                (self.select(within, lower, own), all)
            }
            WaveShiftLeft => (by(self, Add, 1), all >> 1),
            WaveRotateLeft => (by(self, Add, 1), all),
            WaveShiftRight => (by(self, Add, 63), all << 1),
            WaveRotateRight => (by(self, Add, 63), all),
            RowMirror => (by(self, Xor, ROW - 1), all),
            RowHalfMirror => (by(self, Xor, ROW / 2 - 1), all),
            Broadcast15 => (self.compute_with(Add, row, 63), all << 16),
            Broadcast31 => (self.number(31), all << 32),
            RowShare(lane) => (self.compute_with(Or, row, lane.into()), all),
            RowXor(mask) => (by(self, Xor, mask.into()), all),
        };
        let written = lanes_where(&|lane| dpp.row_mask >> (lane / ROW) & dpp.bank_mask >> (lane / 4 % 4) & 1 != 0);
        if written != all {
            self.enabled = Some(self.is_among(written));
        }
        self.gather(operand, lane, in_range, dpp.fetch_inactive, dpp.bound_control)
    }

    /// For each place in a group of `size` lanes, `selectors` has a field with the place to read.
    fn chosen_in_group(&mut self, selectors: Value, size: u64) -> Value {
        let (lane, within) = (self.wave.lane(), self.number(size - 1));
        let place = self.compute(Operation::And, &[lane, within]);
        let start = self.compute_with(Operation::Multiply(Integer::U32), place, size.ilog2().into());
        let chosen = self.compute(Operation::ShiftRight(Integer::U64), &[selectors, start]);
        self.select(within, chosen, lane)
    }

    /// Reads `operand` in `lane`, modulo 64. A lane that is not `in_range`, or that may not read
    /// the one it names, either `reads_zero` or gets no result.
    fn gather(&mut self, operand: &Operand, lane: Value, in_range: u64, fetches_inactive: bool, reads_zero: bool) -> Value {
        let value = self.wave.gather(operand, lane);
        let mut is_valid = self.is_among(in_range);
        if !fetches_inactive {
            let active = self.wave.exec();
            let is_active = self.has_bit(active, lane);
            is_valid = self.compute(Operation::And, &[is_valid, is_active]);
        }
        if reads_zero {
            return self.compute(Operation::And, &[value, is_valid]);
        }
        let enabled = self.enabled.unwrap_or(is_valid);
        self.enabled = Some(self.compute(Operation::And, &[enabled, is_valid]));
        value
    }

    fn is_among(&mut self, lanes: u64) -> Value {
        let (mask, lane) = (self.number(lanes), self.wave.lane());
        if lanes == u64::MAX { mask } else { self.has_bit(mask, lane) }
    }

    fn has_bit(&mut self, mask: Value, lane: Value) -> Value {
        let lane = self.compute_with(Operation::And, lane, 63);
        let shifted = self.compute(Operation::ShiftRight(Integer::U64), &[mask, lane]);
        let is_odd = Comparison::of(Test::Equal, Integer::new(1, false));
        self.compute_with(Operation::Compare(is_odd), shifted, 1)
    }
}
