//! The vector ALU: what each lane computes from its operands.

use super::Lowering;
use crate::decode::Instruction;

impl Lowering<'_> {
    /// `None` if the instruction is unknown.
    pub(super) fn vector(&mut self, _: &Instruction) -> Option<()> {
        None
    }
}
