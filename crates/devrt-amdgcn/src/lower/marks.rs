//! The marks by which devrt's device runtime asks the emulator for what NVIDIA's driver would do.
//!
//! A mark compares one of a few numbers with itself, which no compiler does and a card does not
//! mind. Its inputs are in `v[0:1]` and `v[2:3]`. Its answer replaces `v[2:3]`, which a card leaves.

use devrt_simt::{Kind, Service};

use super::Lowering;
use super::registers::number_of;
use crate::decode::{Instruction, Location};

/// The message of a fatal error, in a program that has no channel to the host.
const PRINT: u32 = 0xdeb7_0001;
/// A block to use in place of one from the runtime's arena, so that its bounds are checked.
const ALLOCATE: u32 = 0xdeb7_0002;
const FREE: u32 = 0xdeb7_0003;

impl Lowering<'_> {
    /// Does nothing for any other instruction. The comparison is still to be lowered.
    pub(super) fn heed_mark(&mut self, instruction: &Instruction) -> Option<()> {
        let ("s_cmp_eq_u32", [left, right]) = (instruction.name, &instruction.sources[..]) else {
            return None;
        };
        let service = match left.location {
            Location::Constant(number) if left == right => match number as u32 {
                PRINT => Service::Print,
                ALLOCATE => Service::Allocate,
                FREE => Service::Free,
                _ => return None,
            },
            _ => return None,
        };
        let (first, second) = (
            number_of(Location::Vector(0))?,
            number_of(Location::Vector(2))?,
        );
        let input = self.pair(first);
        if service == Service::Print {
            let arguments = self.pair(second);
            self.code.fetch(Kind::Service(service), &[input, arguments]);
        } else {
            let answer = self.code.fetch(Kind::Service(service), &[input]);
            self.set_pair(second, answer);
        }
        Some(())
    }
}
