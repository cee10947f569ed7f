//! Decodes the formats of the scalar unit and of control flow.

use super::table::{Field, Format};
use super::words::{LITERAL, Words};
use super::{Encoding, Error, Instruction, Location};

pub fn decode(words: &mut Words) -> Result<Instruction, Error> {
    let word = words.first;
    let (format, encoding, opcode) = match word.bits(23, 7) {
        0x7F => (Format::Sopp, Encoding::Sopp, word.bits(16, 7)),
        0x7E => (Format::Sopc, Encoding::Sopc, word.bits(16, 7)),
        0x7D => (Format::Sop1, Encoding::Sop1, word.bits(8, 8)),
        0x60.. => (Format::Sopk, Encoding::Sopk, word.bits(23, 5)),
        opcode => (Format::Sop2, Encoding::Sop2, opcode),
    };
    let row = words.row(format, opcode)?;
    words.instruction(row, encoding, |words, slot, _| {
        let source = |index: usize| word.bits(8 * index as u32, 8);
        let number = match slot.field {
            Field::Destination => return words.coded(word.bits(16, 7), slot),
            Field::Source(index) => return words.coded(source(index), slot),
            Field::Literal => return words.coded(LITERAL, slot),
            Field::Raw(index) => source(index),
            Field::SignedImmediate => word.signed(0, 16) as u32,
            Field::UnsignedImmediate => word.bits(0, 16),
            _ => return Err(words.reserved()),
        };
        words.operand(Location::Constant(number.into()), slot)
    })
}
