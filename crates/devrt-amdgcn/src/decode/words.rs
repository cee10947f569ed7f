//! The words of one instruction, and the operand codes that all formats share.

use smallvec::SmallVec;

use super::table::{self, Format, Row, Slot};
use super::{Decoder, Encoding, Error, Instruction, Location, M0, Operand, Scale, Special, Type};

/// The operand code that stands for the word after the instruction.
pub const LITERAL: u32 = 255;
/// The operand code of `v0`.
pub const FIRST_VECTOR: u32 = 256;

/// A word, to take fields from.
#[derive(Clone, Copy)]
pub struct Word(pub u32);

impl Word {
    pub fn bits(self, first: u32, count: u32) -> u32 {
        self.0 >> first & ((1 << count) - 1)
    }

    pub fn signed(self, first: u32, count: u32) -> i32 {
        (self.0 << (32 - first - count)) as i32 >> (32 - count)
    }

    pub fn flag(self, bit: u32) -> bool {
        self.bits(bit, 1) != 0
    }
}

/// Reads the words of one instruction in turn.
pub struct Words<'code> {
    pub decoder: Decoder,
    pub first: Word,
    code: &'code [u8],
    size: u8,
    literal: Option<u32>,
    /// For errors, once the opcode is known.
    mnemonic: &'static str,
}

impl<'code> Words<'code> {
    pub fn start(decoder: Decoder, code: &'code [u8]) -> Result<Self, Error> {
        let mut words = Self {
            decoder,
            first: Word(0),
            code,
            size: 0,
            literal: None,
            mnemonic: "",
        };
        words.first = words.take()?;
        Ok(words)
    }

    pub fn is_gfx9(&self) -> bool {
        self.decoder.architecture.is_gfx9()
    }

    pub fn take(&mut self) -> Result<Word, Error> {
        let (word, rest) = self.code.split_first_chunk().ok_or(Error::Truncated)?;
        self.code = rest;
        self.size += 4;
        Ok(Word(u32::from_le_bytes(*word)))
    }

    pub fn row(&mut self, format: Format, opcode: u32) -> Result<&'static Row, Error> {
        let row = table::row(self.decoder.architecture, format, opcode).ok_or(self.unknown())?;
        self.mnemonic = row.mnemonic;
        Ok(row)
    }

    pub fn unknown(&self) -> Error {
        Error::Unknown(self.first.0)
    }

    pub fn reserved(&self) -> Error {
        Error::Reserved(self.mnemonic)
    }

    /// An instruction with no modifiers, whose operands `read` gives. The last word that it takes
    /// is the instruction's last.
    pub fn instruction(
        &mut self,
        row: &'static Row,
        encoding: Encoding,
        mut read: impl FnMut(&mut Self, Slot, Role) -> Result<Operand, Error>,
    ) -> Result<Instruction, Error> {
        let (mut results, mut sources) = (SmallVec::new(), SmallVec::new());
        for &slot in &row.results {
            let result = read(self, slot, Role::Result)?;
            if matches!(
                result.location,
                Location::Constant(_) | Location::Special(_)
            ) {
                return Err(self.reserved());
            }
            results.push(result);
        }
        for &slot in &row.sources {
            sources.push(read(self, slot, Role::Source)?);
        }
        Ok(Instruction {
            name: row.name,
            mnemonic: row.mnemonic,
            encoding: if row.is_opaque {
                Encoding::Opaque
            } else {
                encoding
            },
            size: self.size,
            results,
            sources,
            clamp: false,
            scale: Scale::One,
            op_sel: 0,
            dpp: None,
            memory: None,
            partner: None,
        })
    }

    /// An instruction of `words` words that has only a name.
    pub fn opaque(&mut self, format: Format, opcode: u32, words: u8) -> Result<Instruction, Error> {
        let row = self.row(format, opcode)?;
        while self.size < 4 * words {
            self.take()?;
        }
        self.instruction(row, Encoding::Opaque, |words, _, _| Err(words.reserved()))
    }

    /// The operand that a source's code of 9 bits stands for.
    pub fn coded(&mut self, code: u32, slot: Slot) -> Result<Operand, Error> {
        let location = match code {
            124 if self.is_gfx9() => Location::Scalar(M0),
            125 if !self.is_gfx9() => Location::Scalar(M0),
            124 | 125 => Location::Null,
            0..=127 => Location::Scalar(code as u8),
            128..=192 => Location::Constant(u64::from(code - 128)),
            193..=208 => Location::Constant((192 - i64::from(code)) as u64),
            235 => Location::Special(Special::SharedBase),
            236 => Location::Special(Special::SharedLimit),
            237 => Location::Special(Special::PrivateBase),
            238 => Location::Special(Special::PrivateLimit),
            239 => Location::Special(Special::ExitingWave),
            240..=248 => Location::Constant(inline_float(code as usize - 240, slot.ty)),
            251 => Location::Special(Special::VccIsZero),
            252 => Location::Special(Special::ExecIsZero),
            253 => Location::Special(Special::Scc),
            254 => Location::Special(Special::LdsDirect),
            LITERAL => Location::Constant(self.literal(slot.ty)?),
            FIRST_VECTOR.. => Location::Vector(code as u8),
            _ => return Err(self.reserved()),
        };
        self.operand(location, slot)
    }

    pub fn operand(&self, location: Location, slot: Slot) -> Result<Operand, Error> {
        let registers = match slot.ty {
            Type::Mask if self.decoder.lanes == 32 => 1,
            Type::Mask => 2,
            _ => slot.registers,
        };
        let fits = |first: u8, file: u32| u32::from(first) + u32::from(registers) <= file;
        let is_valid = match location {
            Location::Scalar(first) if first >= super::EXEC => fits(first, 128),
            Location::Scalar(M0) => registers == 1,
            Location::Scalar(first) => fits(first, M0.into()),
            Location::Vector(first) | Location::Accumulator(first) => {
                slot.ty != Type::Mask && fits(first, 256)
            }
            Location::Constant(_) | Location::Special(_) => registers <= 2,
            Location::Null => true,
        };
        // The upper element of a packed constant is zero, also for a negative integer.
        let is_wide = registers == 2 && slot.ty.element().is_none();
        let location = match location {
            Location::Constant(bits) if !is_wide => Location::Constant(bits & 0xFFFF_FFFF),
            _ => location,
        };
        let operand = Operand::new(location, slot.ty, registers);
        is_valid.then_some(operand).ok_or(self.reserved())
    }

    /// All of an instruction's operands share one literal.
    fn literal(&mut self, ty: Type) -> Result<u64, Error> {
        let word = match self.literal {
            Some(word) => word,
            None => self.take()?.0,
        };
        self.literal = Some(word);
        Ok(match ty {
            Type::F64 => u64::from(word) << 32,
            Type::I64 => i64::from(word as i32) as u64,
            _ => word.into(),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Result,
    Source,
}

/// 0.5, 1, 2 and 4, each followed by its negative, and then 1 / 2π as hardware rounds it.
fn inline_float(index: usize, ty: Type) -> u64 {
    let (magnitudes, sign): ([u64; 5], _) = match ty {
        Type::F16 | Type::PackedF16 => ([0x3800, 0x3C00, 0x4000, 0x4400, 0x3118], 15),
        Type::Bf16 | Type::PackedBf16 => ([0x3F00, 0x3F80, 0x4000, 0x4080, 0x3E22], 15),
        Type::B64 | Type::U64 | Type::I64 | Type::F64 => {
            let doubles = [0.5, 1.0, 2.0, 4.0, f64::from_bits(0x3FC4_5F30_6DC9_C882)];
            (doubles.map(f64::to_bits), 63)
        }
        _ => {
            let floats = [0.5, 1.0, 2.0, 4.0, f32::from_bits(0x3E22_F983)];
            (floats.map(|float| float.to_bits().into()), 31)
        }
    };
    magnitudes[index / 2] | (index as u64 % 2) << sign
}
