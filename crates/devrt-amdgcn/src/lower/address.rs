//! Works out the address of a memory instruction.

use devrt_simt::{Access, Integer, Operation, Space, Value};

use super::Lowering;
use crate::decode::{Location, Memory, Operand, Segment};

/// A kernel moves the description of its scratch memory within so many instructions.
const PROLOGUE_LENGTH: usize = 32;

impl Lowering<'_> {
    /// Gives the input of an access, and the access to an element of `size` bytes there.
    pub(super) fn aim(&mut self, memory: &Memory, size: u8) -> Option<(Value, Access)> {
        let mut offset = i64::from(memory.offset) as u64;
        let mut terms = Vec::new();
        let space = match memory.segment {
            Segment::Lds => Space::Shared,
            Segment::Flat => Space::Generic,
            Segment::Global | Segment::Scalar => Space::Global,
            Segment::Scratch => Space::Local,
            Segment::Buffer
                if self.describes_scratch(&memory.scalar?) && memory.index.is_none() =>
            {
                Space::Local
            }
            Segment::Buffer | Segment::ScalarBuffer => return None,
        };
        let mut operands = [memory.scalar, memory.scalar_offset, memory.vector];
        if memory.segment == Segment::Buffer {
            let of_wave = memory.scalar_offset.map(|it| self.read(&it));
            terms.extend(of_wave.map(|it| self.for_each_lane(it)));
            operands[..2].fill(None);
        }
        for operand in operands.iter().flatten() {
            let term = self.read_whole(operand);
            let is_whole = operand.registers == 2 || matches!(space, Space::Shared | Space::Local);
            terms.push(match is_whole {
                true => term,
                false => self.compute(Operation::Extend(Integer::U32), &[term]),
            });
        }
        let mut base = terms.pop().unwrap_or(self.number(0));
        for term in terms {
            base = self.compute(Operation::Add, &[term, base]);
        }
        if memory.segment == Segment::Scalar {
            // The scalar unit has no wires for the two lowest bits.
            base = self.compute_with(Operation::Add, base, std::mem::take(&mut offset));
            base = self.compute_with(Operation::And, base, !3);
        }
        let (order, scope) = self.ordering.of_access(self.index)?;
        let access = Access {
            offset,
            order,
            scope,
            ..Access::new(space, size)
        };
        Some((base, access))
    }

    /// A buffer's scalar offset counts the bytes of all lanes together.
    pub(super) fn for_each_lane(&mut self, bytes: Value) -> Value {
        let shift = self.lanes().ilog2().into();
        self.compute_with(Operation::ShiftRight(Integer::U32), bytes, shift)
    }

    /// Scratch memory is described in `s[0:3]`, unless a kernel that calls nothing has moved that.
    fn describes_scratch(&self, descriptor: &Operand) -> bool {
        let first = Location::Scalar(0);
        let mut prologue = self.listing.decoded().take(PROLOGUE_LENGTH);
        let is_moved_here = || {
            prologue.any(|it| match (it.name, &*it.results, &*it.sources) {
                ("s_mov_b64", [to], [from]) => {
                    [to.location, from.location] == [descriptor.location, first]
                }
                _ => false,
            })
        };
        self.object.has_scratch_buffer
            && (descriptor.location == first || self.descriptor.is_some() && { is_moved_here }())
    }
}
