//! Turns machine code into [`Instruction`]s that look alike on every generation.
//!
//! Invariant: what an instruction does follows from its name and operands alone. Whatever differs
//! between encodings or generations is settled here.

mod architecture;
mod instruction;
mod operand;

pub use architecture::Architecture;
pub use instruction::{Cache, Dpp, Encoding, Instruction, Memory, Permutation, Scale, Segment};
pub use operand::{EXEC, FLAT_SCRATCH, Location, M0, Operand, Part, Rest, Special, Type, VCC};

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
        let word = code.first_chunk().ok_or(Error::Truncated)?;
        Err(Error::Unknown(u32::from_le_bytes(*word)))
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
