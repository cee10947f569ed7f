//! Values that come from another lane, or from a register that is chosen at run time.

use devrt_simt::{Integer, Operation, Value};

use super::Alu;
use crate::decode::{Dpp, Instruction, Location, Operand, Permutation, Type};
use crate::lower::registers;

const ROW: u64 = 16;

impl Alu<'_, '_> {
    /// For the instructions that do not just write a value to a register of each active lane.
    pub(super) fn moves_between_registers(&mut self) -> Option<()> {
        let Instruction {
            name,
            results,
            sources,
            ..
        } = self.instruction;
        let is_scalar = |operand: &Operand| !matches!(operand.location, Location::Vector(_));
        match (*name, &results[..], &sources[..]) {
            ("v_nop" | "v_pipeflush" | "v_clrexcp", ..) => {}
            ("v_readfirstlane_b32", [result], [source]) => {
                let value = self.wave.first_lane(source);
                self.write(result, value);
            }
            ("v_readlane_b32", [result], [source, lane]) if is_scalar(lane) => {
                let lane = self.wave.read(lane);
                let value = self.wave.read_lane(source, lane);
                self.write(result, value);
            }
            ("v_writelane_b32", [result], [value, lane]) if is_scalar(value) && is_scalar(lane) => {
                let (value, lane) = (self.wave.read(value), self.wave.read(lane));
                self.wave.write_lane(result, value, lane);
            }
            (_, [result, ..], [source, ..])
                if name.contains("rel") && self.instruction.dpp.is_none() =>
            {
                self.indexed_move(name, result, source)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// M0 is added to the number of the source's register, or of the result's, or of both.
    fn indexed_move(&mut self, name: &str, result: &Operand, source: &Operand) -> Option<()> {
        let m0 = self.wave.word(registers::M0);
        let [from, to] = match name {
            "v_movrels_b32" => [Some(m0), None],
            "v_movreld_b32" => [None, Some(m0)],
            "v_movrelsd_b32" => [Some(m0); 2],
            "v_movrelsd_2_b32" | "v_swaprel_b32" => {
                [0, 16].map(|start| Some(self.wave.bits_of(m0, start, 10)))
            }
            _ => return None,
        };
        let bits = match from {
            Some(index) => self.wave.read_indexed(source, index)?,
            None => self.wave.read(source),
        };
        if name == "v_swaprel_b32" {
            let other = self.wave.read_indexed(result, to?)?;
            self.wave.write_indexed(source, from?, other)?;
        }
        let value = self.source(source, bits);
        match to {
            Some(index) => self.wave.write_indexed(result, index, value)?,
            None => self.write(result, value),
        }
        Some(())
    }

    pub(super) fn across_lanes(&mut self, name: &str, sources: &[Value]) -> Option<Value> {
        let first = self.instruction.sources.first()?;
        Some(match (name, sources) {
            ("mbcnt_lo_u32", &[mask, b]) => self.count_below(mask, 0, b),
            ("mbcnt_hi_u32", &[mask, b]) => self.count_below(mask, 32, b),
            ("permlane16" | "permlanex16", &[_, low, high]) => {
                let selectors = self.join([low, high], 32);
                let lane = self.chosen_in_group(selectors, ROW);
                let lane = self.compute_with(
                    Operation::Xor,
                    lane,
                    if name == "permlane16" { 0 } else { ROW },
                );
                let [fetches_inactive, reads_zero] =
                    [1, 2].map(|bit| self.instruction.op_sel & bit != 0);
                self.gather(first, lane, u64::MAX, fetches_inactive, reads_zero)
            }
            // A wave of 32 lanes has no other half, and writes nothing.
            ("permlane64", &[_]) if self.wave.lanes() == 32 => {
                self.read(self.instruction.results.first()?)?
            }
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
        let lanes_where = |holds: &dyn Fn(u64) -> bool| {
            (0..64).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
        };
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
            RowShiftLeft(count) => (
                by(self, Add, count.into()),
                lanes_where(&|lane| lane % ROW + u64::from(count) < ROW),
            ),
            RowShiftRight(count) => (
                by(self, Add, 64 - u64::from(count)),
                lanes_where(&|lane| lane % ROW >= count.into()),
            ),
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
        let written = lanes_where(&|lane| {
            dpp.row_mask >> (lane / ROW) & dpp.bank_mask >> (lane / 4 % 4) & 1 != 0
        });
        if written != all {
            self.enabled = Some(self.is_among(written));
        }
        self.gather(
            operand,
            lane,
            in_range,
            dpp.fetch_inactive,
            dpp.bound_control,
        )
    }

    /// For each place in a group of `size` lanes, `selectors` has a field with the place to read.
    fn chosen_in_group(&mut self, selectors: Value, size: u64) -> Value {
        let (lane, within) = (self.wave.lane(), self.number(size - 1));
        let place = self.compute(Operation::And, &[lane, within]);
        let start = self.compute_with(
            Operation::Multiply(Integer::U32),
            place,
            size.ilog2().into(),
        );
        let chosen = self.compute(Operation::ShiftRight(Integer::U64), &[selectors, start]);
        self.select(within, chosen, lane)
    }

    /// Reads `operand` in `lane`, modulo 64. A lane that is not `in_range`, or that may not read
    /// the one it names, either `reads_zero` or gets no result.
    fn gather(
        &mut self,
        operand: &Operand,
        lane: Value,
        in_range: u64,
        fetches_inactive: bool,
        reads_zero: bool,
    ) -> Value {
        let mut value = self.wave.gather(operand, lane);
        if let (2, Location::Vector(first)) = (operand.registers, operand.location) {
            let location = Location::Vector(first + 1);
            let high = self.wave.gather(
                &Operand {
                    location,
                    ..*operand
                },
                lane,
            );
            value = self.join([value, high], 32);
        }
        let mut is_valid = self.is_among(in_range);
        if !fetches_inactive {
            let is_active = self.wave.is_active(lane);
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
        let mask = Operand::new(Location::Constant(lanes), Type::Mask, 2);
        match lanes {
            u64::MAX => self.number(lanes),
            _ => self.wave.read_mask(&mask),
        }
    }
}
