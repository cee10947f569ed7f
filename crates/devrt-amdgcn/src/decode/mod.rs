//! Turns machine code into [`Instruction`]s that look alike on every generation.
//!
//! Invariant: what an instruction does follows from its name and operands alone. Whatever differs
//! between encodings or generations is settled here.

mod architecture;
mod instruction;
mod memory;
mod operand;
mod scalar;
mod table;
mod vector;
mod words;

pub use architecture::Architecture;
pub use instruction::{Cache, Dpp, Encoding, Instruction, Memory, Permutation, Scale, Segment};
pub use operand::{EXEC, FLAT_SCRATCH, Location, M0, Operand, Part, Rest, Special, Type, VCC};

use table::Format;
use words::Words;

/// Why some bytes are no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("an instruction that is cut short")]
    Truncated,
    #[error("the unknown encoding {0:#010x}")]
    Unknown(u32),
    #[error("{0} with a reserved operand or modifier")]
    Reserved(&'static str),
}

/// Decodes the code of one architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoder {
    pub architecture: Architecture,
    /// 32 or 64. It decides how many registers hold a [`Type::Mask`].
    pub lanes: u32,
}

impl Decoder {
    /// For the wave width that clang chooses unless it is told otherwise.
    pub fn new(architecture: Architecture) -> Self {
        let lanes = architecture.lanes();
        Self {
            architecture,
            lanes,
        }
    }

    /// The instruction that `code` starts with.
    pub fn decode(self, code: &[u8]) -> Result<Instruction, Error> {
        let words = &mut Words::start(self, code)?;
        let word = words.first;
        match (word.bits(26, 6), words.is_gfx9()) {
            (..0x20, _) => vector::short(words),
            (..0x30, _) => scalar::decode(words),
            (0x30, true) | (0x3D, false) => memory::scalar(words),
            (0x32, false) => vector::dual(words),
            (0x33, false) => match word.bits(24, 2) {
                0 => vector::packed(words),
                1 => words.opaque(Format::Vinterp, word.bits(16, 7), 2),
                2 => words.opaque(Format::Ldsdir, word.bits(20, 2), 1),
                _ => Err(words.unknown()),
            },
            (0x34, true) if word.bits(23, 3) == 7 => vector::packed(words),
            (0x34, true) | (0x35, false) => vector::long(words),
            (0x36, _) => memory::lds(words),
            (0x37, _) => memory::flat(words),
            (0x38, _) => memory::buffer(words),
            (0x3A, _) => words.opaque(Format::Mtbuf, word.bits(15, 4), 2),
            (0x3C, true) => words.opaque(Format::Mimg, word.bits(18, 7), 2),
            (0x3C, false) => {
                words.opaque(Format::Mimg, word.bits(18, 8), 2 + word.bits(0, 1) as u8)
            }
            (0x3E, false) => words.opaque(Format::Exp, 0, 2),
            _ => Err(words.unknown()),
        }
    }

    /// Each instruction of `code` with its offset. After an error it goes on at the next word.
    pub fn instructions(
        self,
        code: &[u8],
    ) -> impl Iterator<Item = (usize, Result<Instruction, Error>)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let offset = next;
            let decoded = self.decode(code.get(offset..).filter(|rest| !rest.is_empty())?);
            next += decoded.as_ref().map_or(4, |found| usize::from(found.size));
            Some((offset, decoded))
        })
    }
}
