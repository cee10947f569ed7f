//! Decodes the formats that reach memory.

use super::table::{Field, Format, Row, Slot};
use super::words::{FIRST_VECTOR, LITERAL, Role, Word, Words};
use super::{
    Architecture, Cache, Encoding, Error, Instruction, Location, Memory, Operand, Part, Rest,
    Segment, Type,
};

/// The registers that are loaded and stored, as operand codes.
struct Data {
    destination: u32,
    sources: [u32; 2],
    are_accumulators: bool,
}

/// SMEM.
pub fn scalar(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let row = words.row(Format::Smem, word.bits(18, 8))?;
    let is_buffer = row.mnemonic.starts_with("s_buffer");
    let mut memory = empty([Segment::Scalar, Segment::ScalarBuffer][usize::from(is_buffer)]);
    if row.name.starts_with("load") {
        let registers = if is_buffer { 4 } else { 2 };
        memory.scalar = Some(term(words, 2 * word.bits(0, 6), registers)?);
        let has_immediate = !words.is_gfx9() || word.flag(17);
        if has_immediate {
            memory.offset = second.signed(0, 21);
        }
        if !words.is_gfx9() || word.flag(14) {
            memory.scalar_offset = optional(term(words, second.bits(25, 7), 1)?);
        } else if !has_immediate {
            memory.scalar_offset = optional(term(words, second.bits(0, 7), 1)?);
        }
        memory.cache.glc = word.flag(if words.is_gfx9() { 16 } else { 14 });
        memory.cache.dlc = word.flag(13) && !words.is_gfx9();
    }
    let data = Data {
        destination: word.bits(6, 7),
        sources: [0; 2],
        are_accumulators: false,
    };
    data.instruction(words, row, Encoding::Smem, memory)
}

/// DS.
pub fn lds(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let gds = if words.is_gfx9() { 16 } else { 17 };
    let row = words.row(Format::Ds, word.bits(gds + 1, 8))?;
    // The global data share is another memory, which kernels do not get.
    if word.flag(gds) && !row.is_opaque {
        return Err(words.reserved());
    }
    let mut memory = empty(Segment::Lds);
    if !matches!(row.name, "ds_append" | "ds_consume") {
        memory.vector = Some(term(words, vector(second, 0), 1)?);
    }
    memory.offset = word.bits(0, 16) as i32;
    if row.name.contains("_2addr") {
        let element = if row.name.ends_with("64") { 8 } else { 4 };
        let is_strided = row.mnemonic.contains("st64") || row.mnemonic.contains("stride64");
        let unit = if is_strided { 64 * element } else { element };
        memory.offset = word.bits(0, 8) as i32 * unit;
        memory.second_offset = word.bits(8, 8) as i32 * unit;
    }
    let data = Data {
        destination: vector(second, 24),
        sources: [vector(second, 8), vector(second, 16)],
        are_accumulators: words.is_gfx9() && word.flag(25),
    };
    data.instruction(words, row, Encoding::Ds, memory)
}

/// FLAT, GLOBAL and SCRATCH.
pub fn flat(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let is_gfx9 = words.is_gfx9();
    let (format, segment) = match word.bits(if is_gfx9 { 14 } else { 16 }, 2) {
        0 => (Format::Flat, Segment::Flat),
        1 => (Format::Scratch, Segment::Scratch),
        2 => (Format::Global, Segment::Global),
        _ => return Err(words.unknown()),
    };
    let row = words.row(format, word.bits(18, 7))?;
    let mut memory = empty(segment);
    memory.cache = Cache {
        glc: word.flag(if is_gfx9 { 16 } else { 14 }),
        slc: word.flag(if is_gfx9 { 17 } else { 15 }),
        dlc: !is_gfx9 && word.flag(13),
        scc: is_gfx9 && word.flag(25),
    };
    let base = second.bits(16, 7);
    let has_base = segment != Segment::Flat && base != if is_gfx9 { 0x7F } else { 0x7C };
    let is_scratch = segment == Segment::Scratch;
    let has_vector = match words.decoder.architecture {
        // There the bit sends what is loaded to LDS.
        Architecture::Gfx90a if word.flag(13) => return Err(words.reserved()),
        _ if !is_scratch => true,
        Architecture::Gfx90a => !has_base,
        Architecture::Gfx942 => word.flag(13),
        Architecture::Gfx1100 => second.flag(23),
    };
    if has_base {
        memory.scalar = Some(term(words, base, if is_scratch { 1 } else { 2 })?);
    }
    if has_vector {
        let registers = if is_scratch || has_base { 1 } else { 2 };
        memory.vector = Some(term(words, vector(second, 0), registers)?);
    }
    memory.offset = match segment {
        Segment::Flat => word.bits(0, 12) as i32,
        _ => word.signed(0, 13),
    };
    let data = Data {
        destination: vector(second, 24),
        sources: [vector(second, 8), 0],
        are_accumulators: is_gfx9 && second.flag(23),
    };
    data.instruction(words, row, Encoding::Flat, memory)
}

/// MUBUF.
pub fn buffer(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let is_gfx9 = words.is_gfx9();
    let row = words.row(Format::Mubuf, word.bits(18, if is_gfx9 { 7 } else { 8 }))?;
    let mut memory = empty(Segment::Buffer);
    let has_data =
        row.has(Field::Destination) || row.has(Field::DestinationHigh) || !row.sources.is_empty();
    // Only gfx942's cache controls have a scope. Clang 19 sets its bits for gfx90a too.
    if has_data || words.decoder.architecture == Architecture::Gfx942 {
        memory.cache = Cache {
            glc: word.flag(14),
            slc: word.flag(if is_gfx9 { 17 } else { 12 }),
            dlc: !is_gfx9 && word.flag(13),
            scc: is_gfx9 && word.flag(15),
        };
    }
    if has_data {
        // On gfx9 the bit sends what is loaded to LDS, and on gfx11 it asks for a status too.
        let is_exotic = if is_gfx9 {
            word.flag(16)
        } else {
            second.flag(21)
        };
        if is_exotic || second.bits(24, 8) == LITERAL {
            return Err(words.reserved());
        }
        let terms = if is_gfx9 {
            Word(word.bits(12, 2))
        } else {
            Word(second.bits(22, 2))
        };
        let (has_offset, has_index) = (terms.flag(0), terms.flag(1));
        if has_index {
            memory.index = Some(term(words, vector(second, 0), 1)?);
        }
        if has_offset {
            memory.vector = Some(term(words, vector(second, 0) + u32::from(has_index), 1)?);
        }
        memory.scalar = Some(term(words, 4 * second.bits(16, 5), 4)?);
        memory.scalar_offset = Some(term(words, second.bits(24, 8), 1)?);
        memory.offset = word.bits(0, 12) as i32;
    }
    let data = Data {
        destination: vector(second, 8),
        sources: [vector(second, 8), 0],
        are_accumulators: is_gfx9 && second.flag(23),
    };
    data.instruction(words, row, Encoding::Mubuf, memory)
}

impl Data {
    fn instruction(
        &self,
        words: &mut Words,
        row: &'static Row,
        encoding: Encoding,
        memory: Memory,
    ) -> Result<Instruction, Error> {
        // Outside LDS, one opcode serves whether an atomic returns a value or not.
        let has_no_result =
            row.name.starts_with("atomic") && memory.segment != Segment::Lds && !memory.cache.glc;
        let mut next = 0;
        let mut instruction = words.instruction(row, encoding, |words, slot, role| {
            let code = match slot.field {
                _ if role == Role::Result && has_no_result => FIRST_VECTOR,
                Field::Destination | Field::DestinationHigh => self.destination,
                Field::DataHigh => self.sources[0],
                Field::Source(index @ ..2) => self.sources[index],
                Field::Next if next < FIRST_VECTOR + 256 => next,
                _ => return Err(words.reserved()),
            };
            next = code + u32::from(slot.registers);
            let mut operand = words.coded(code, slot)?;
            if let (true, Location::Vector(number)) = (self.are_accumulators, operand.location) {
                operand.location = Location::Accumulator(number);
            }
            if let Field::DestinationHigh | Field::DataHigh = slot.field {
                operand.part = Part::Half(1);
            }
            if role == Role::Result && slot.ty == Type::B16 {
                operand.rest = Rest::Keep;
            }
            Ok(operand)
        })?;
        if has_no_result {
            instruction.results.clear();
        }
        if !row.is_opaque {
            instruction.memory = Some(Box::new(memory));
        }
        Ok(instruction)
    }
}

fn empty(segment: Segment) -> Memory {
    Memory {
        segment,
        vector: None,
        scalar: None,
        scalar_offset: None,
        index: None,
        offset: 0,
        second_offset: 0,
        cache: Cache::default(),
    }
}

/// The operand code of the vector register whose number starts at the bit `first`.
fn vector(word: Word, first: u32) -> u32 {
    FIRST_VECTOR + word.bits(first, 8)
}

/// A part of an address.
fn term(words: &mut Words, code: u32, registers: u8) -> Result<Operand, Error> {
    let ty = match registers {
        1 => Type::U32,
        2 => Type::U64,
        _ => Type::Words,
    };
    if code >= FIRST_VECTOR + 256 {
        return Err(words.reserved());
    }
    let slot = Slot {
        field: Field::Source(0),
        ty,
        registers,
    };
    words.coded(code, slot)
}

fn optional(operand: Operand) -> Option<Operand> {
    (operand.location != Location::Null).then_some(operand)
}
