//! The instructions that move words between lanes by way of the LDS unit, but use no memory.

use devrt_simt::{Integer, Kind, Lanes, Operation, Value};

use super::Lowering;
use crate::decode::{Instruction, Memory, Operand};

/// The first pattern of each kind of swizzle. Those below are bit masks.
const QUAD: u64 = 0x8000;
const ROTATE: u64 = 0xc000;
const FOURIER: u64 = 0xe000;

impl Lowering<'_> {
    pub(super) fn permute(&mut self, instruction: &Instruction) -> Option<()> {
        let memory = instruction.memory.as_deref()?;
        let value = match (instruction.name, &*instruction.sources) {
            ("ds_bpermute_b32", [source]) => {
                let lane = self.addressed_lane(memory)?;
                self.gather_from_active(source, lane)
            }
            ("ds_permute_b32", [source]) => {
                let inputs = [self.read(source), self.addressed_lane(memory)?];
                self.code.fetch(Kind::Lanes(Lanes::Scatter), &inputs)
            }
            ("ds_swizzle_b32", _) => {
                let lane = self.swizzled_lane(memory.offset as u64);
                self.gather_from_active(&memory.vector?, lane)
            }
            _ => return None,
        };
        self.write(instruction.results.first()?, value);
        Some(())
    }

    /// An inactive lane gives zero.
    fn gather_from_active(&mut self, source: &Operand, lane: Value) -> Value {
        let inputs = [self.gather(source, lane), self.is_active(lane)];
        self.compute(Operation::And, &inputs)
    }

    fn addressed_lane(&mut self, memory: &Memory) -> Option<Value> {
        let base = self.read(&memory.vector?);
        let address = self.compute_with(Operation::Add, base, memory.offset as u64);
        let lane = self.bits_of(address, 2, 6);
        Some(match self.architecture().is_gfx9() {
            true => lane,
            false => self.in_own_half(lane),
        })
    }

    /// A lane of the 32 that this one is among.
    fn in_own_half(&mut self, lane: Value) -> Value {
        let own = self.lane();
        self.with_bits(own, 0, 5, lane)
    }

    fn swizzled_lane(&mut self, pattern: u64) -> Value {
        use Operation::{Add, And, CountOnes, Or, ReverseBits, ShiftLeft, ShiftRight, Xor};
        let field = |start: u32| pattern >> start & 31;
        let lane = self.lane();
        let source = match pattern {
            FOURIER.. => {
                let reversed = self.compute(ReverseBits(Integer::new(5, false)), &[lane]);
                let mask = self.number(field(0));
                let count = self.compute(CountOnes(Integer::U32), &[mask]);
                let moved = self.compute(ShiftRight(Integer::U32), &[reversed, count]);
                let kept = self.compute(And, &[lane, mask]);
                self.compute(Or, &[moved, kept])
            }
            ROTATE.. => {
                let is_rightwards = pattern >> 10 & 1 != 0;
                let distance = if is_rightwards {
                    32 - field(5)
                } else {
                    field(5)
                };
                let (moved, kept) = (
                    self.compute_with(Add, lane, distance),
                    self.number(field(0)),
                );
                self.choose(kept, lane, moved)
            }
            QUAD.. => {
                let (place, choices) = (self.bits_of(lane, 0, 2), self.number(pattern));
                let start = self.compute_with(ShiftLeft, place, 1);
                let chosen = self.compute(ShiftRight(Integer::U32), &[choices, start]);
                self.with_bits(lane, 0, 2, chosen)
            }
            _ => {
                let steps = [(And, field(0)), (Or, field(5)), (Xor, field(10))];
                (steps.into_iter()).fold(lane, |lane, (logic, mask)| {
                    self.compute_with(logic, lane, mask)
                })
            }
        };
        self.in_own_half(source)
    }
}
