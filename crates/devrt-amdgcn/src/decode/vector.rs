//! Decodes the formats of the vector unit.
//!
//! Each format fills in one [`Fields`], from which the operands of all are made.

use super::table::{Field, Format, Row, Slot};
use super::words::{FIRST_VECTOR, LITERAL, Role, Word, Words};
use super::{
    Dpp, EXEC, Encoding, Error, Instruction, Location, Operand, Part, Permutation, Rest, Scale,
    Type, VCC,
};

/// Codes of the first source which say that a further word holds it.
const DPP8: u32 = 233;
const DPP8_FETCH_INACTIVE: u32 = 234;
const SDWA: u32 = 249;
const DPP16: u32 = 250;

/// The destination's place in lists that also have the three sources.
const DESTINATION: usize = 3;

#[derive(Default)]
struct Fields {
    /// Operand codes of 9 bits.
    codes: [u32; 4],
    /// Operand codes too.
    scalar_destination: u32,
    carry_out: u32,
    carry_in: u32,
    /// Each of these has a bit for each source.
    abs: u32,
    neg: u32,
    /// For operands of 16 bits. It has one for the destination too.
    high_half: u32,
    /// In registers of 16 bits, the number's top bit chooses the half.
    has_half_registers: bool,
    /// A result of 16 bits leaves the register's other half alone.
    keeps_half: bool,
    selects: [Option<(Part, Rest)>; 4],
    clamp: bool,
    scale: u32,
    dpp: Option<Dpp>,
}

/// VOP1, VOP2 and VOPC, with any word of SDWA or DPP.
pub fn short(words: &mut Words) -> Result<Instruction, Error> {
    let word = words.first;
    let (format, mut encoding, opcode) = match word.bits(25, 6) {
        0x3F => (Format::Vop1, Encoding::Vop1, word.bits(9, 8)),
        0x3E => (Format::Vopc, Encoding::Vopc, word.bits(17, 8)),
        opcode => (Format::Vop2, Encoding::Vop2, opcode),
    };
    let row = words.row(format, opcode)?;
    let mut fields = Fields::short(word.bits(0, 9), word.bits(9, 8), word.bits(17, 8));
    if format == Format::Vop1 {
        fields.scalar_destination = word.bits(17, 8);
    }
    fields.has_half_registers = !words.is_gfx9();
    fields.keeps_half = !words.is_gfx9() || row.name == "v_mad_f16";
    if row.sources.is_empty() && !row.is_opaque && !matches!(fields.codes[0], SDWA | DPP16) {
        return fields.instruction(words, row, encoding);
    }
    if fields.codes[0] == SDWA && words.is_gfx9() {
        encoding = Encoding::Sdwa;
        let selects = words.take()?;
        fields.add_sdwa(selects, format).ok_or(words.reserved())?;
    } else if let Some(modifiers) = fields.add_dpp(words)? {
        fields.neg = modifiers.bits(20, 1) | modifiers.bits(22, 1) << 1;
        fields.abs = modifiers.bits(21, 1) | modifiers.bits(23, 1) << 1;
    } else if row.is_opaque && fields.codes[0] == LITERAL {
        words.take()?;
    }
    if row.has(Field::Literal) && (encoding == Encoding::Sdwa || fields.dpp.is_some()) {
        return Err(words.reserved());
    }
    let mut instruction = fields.instruction(words, row, encoding)?;
    // Alone among packed instructions, gfx11's `v_pk_fmac_f16` repeats an inline constant.
    if row.name == "v_pk_fma_f16"
        && !words.is_gfx9()
        && (128..=248).contains(&fields.codes[0])
        && let Location::Constant(bits) = &mut instruction.sources[0].location
    {
        *bits = (*bits & 0xFFFF) * 0x1_0001;
    }
    Ok(instruction)
}

/// VOP3, which is also the long form of the three above.
pub fn long(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let vop1 = if words.is_gfx9() { 320 } else { 384 };
    let (format, opcode) = match word.bits(16, 10) {
        opcode @ ..256 => (Format::Vopc, opcode),
        opcode @ ..320 => (Format::Vop2, opcode - 256),
        opcode if (vop1..vop1 + 128).contains(&opcode) => (Format::Vop1, opcode - vop1),
        opcode => (Format::Vop3, opcode),
    };
    let row = words.row(format, opcode)?;
    if row.has(Field::Literal) {
        return Err(words.unknown());
    }
    let mut fields = Fields::long(word, second);
    fields.scale = second.bits(27, 2);
    // gfx9's older instructions of 16 bits know nothing of high halves.
    let is_newer = format == Format::Vop3 && !row.mnemonic.contains("_legacy_");
    let has_op_sel = is_newer || !words.is_gfx9();
    fields.keeps_half = has_op_sel || row.mnemonic == "v_mac_f16";
    if !row.has(Field::CarryOut) {
        fields.abs = word.bits(8, 3);
        fields.high_half = if has_op_sel { word.bits(11, 4) } else { 0 };
    }
    fields.finish_long(words, row)?;
    let mut instruction = fields.instruction(words, row, Encoding::Vop3)?;
    if row.name.starts_with("v_permlane") {
        instruction.op_sel = fields.high_half as u8;
    }
    Ok(instruction)
}

/// VOP3P.
pub fn packed(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let row = words.row(Format::Vop3p, word.bits(16, 7))?;
    let mut fields = Fields::long(word, second);
    let (op_sel, neg_high) = (Word(word.bits(11, 3)), Word(word.bits(8, 3)));
    let op_sel_high = Word(second.bits(27, 2) | word.bits(14, 1) << 2);
    let mut raw = 0;
    if row.name.contains("_iu") {
        raw = std::mem::take(&mut fields.neg) as u8;
    }
    fields.finish_long(words, row)?;
    let mut instruction = fields.instruction(words, row, Encoding::Vop3p)?;
    instruction.op_sel = raw;

    let is_mixed = row.name.starts_with("v_fma_mix");
    for (index, source) in (0..).zip(&mut instruction.sources) {
        let (low, high) = (
            op_sel.bits(index, 1) as u8,
            op_sel_high.bits(index, 1) as u8,
        );
        if is_mixed {
            if high == 1 {
                let slot = Slot {
                    ty: Type::F16,
                    ..row.sources[index as usize]
                };
                let half = words.coded(fields.codes[index as usize], slot)?;
                (source.location, source.ty) = (half.location, half.ty);
                source.part = Part::Half(low);
            }
            source.abs = neg_high.flag(index);
            continue;
        }
        match source.part {
            Part::Half(_) => (source.part, source.high_part) = (Part::Half(low), Part::Half(high)),
            Part::Word(_) => (source.part, source.high_part) = (Part::Word(low), Part::Word(high)),
            _ => {}
        }
        source.neg_high = neg_high.flag(index);
    }
    if is_mixed && let [result @ Operand { ty: Type::F16, .. }] = &mut instruction.results[..] {
        result.part = Part::Half(row.name.contains("mixhi").into());
        result.rest = Rest::Keep;
    }
    Ok(instruction)
}

/// VOPD.
pub fn dual(words: &mut Words) -> Result<Instruction, Error> {
    let (word, second) = (words.first, words.take()?);
    let destination = second.bits(24, 8);
    // One half writes an even register, and the other an odd one.
    let other_destination = second.bits(17, 7) << 1 | !destination & 1;
    let mut half = |opcode, sources: Word, destination| {
        let row = words.row(Format::Vopd, opcode)?;
        let fields = Fields::short(sources.bits(0, 9), sources.bits(9, 8), destination);
        fields.instruction(words, row, Encoding::Vopd)
    };
    let mut first = half(word.bits(22, 4), word, destination)?;
    let partner = half(word.bits(17, 5), second, other_destination)?;
    first.size = partner.size;
    first.partner = Some(Box::new(partner));
    Ok(first)
}

impl Fields {
    fn short(first_source: u32, second_source: u32, destination: u32) -> Self {
        Self {
            codes: [
                first_source,
                FIRST_VECTOR + second_source,
                0,
                FIRST_VECTOR + destination,
            ],
            scalar_destination: VCC.into(),
            carry_out: VCC.into(),
            carry_in: VCC.into(),
            ..Self::default()
        }
    }

    fn long(word: Word, second: Word) -> Self {
        let [a, b, c] = [0, 9, 18].map(|first| second.bits(first, 9));
        Self {
            codes: [a, b, c, FIRST_VECTOR + word.bits(0, 8)],
            scalar_destination: word.bits(0, 8),
            carry_out: word.bits(8, 7),
            carry_in: c,
            neg: second.bits(29, 3),
            clamp: word.flag(15),
            ..Self::default()
        }
    }

    /// Only gfx11 lets a long form have a third word.
    fn finish_long(&mut self, words: &mut Words, row: &Row) -> Result<(), Error> {
        let is_literal = |slot: &Slot| self.code(slot.field) == Some(LITERAL);
        if !words.is_gfx9() {
            self.add_dpp(words)?;
        } else if row.sources.iter().any(is_literal) {
            return Err(words.reserved());
        }
        Ok(())
    }

    fn add_sdwa(&mut self, word: Word, format: Format) -> Option<()> {
        let part = |first| match word.bits(first, 3) as u8 {
            byte @ ..4 => Some(Part::Byte(byte)),
            half @ 4..6 => Some(Part::Half(half - 4)),
            6 => Some(Part::Whole),
            _ => None,
        };
        self.codes[0] = FIRST_VECTOR + word.bits(0, 8);
        let sources = if format == Format::Vop1 { 1 } else { 2 };
        for (index, first) in [16, 24].into_iter().enumerate().take(sources) {
            let widening = [Rest::Zero, Rest::SignExtend][word.bits(first + 3, 1) as usize];
            self.selects[index] = Some((part(first)?, widening));
            self.neg |= word.bits(first + 4, 1) << index;
            self.abs |= word.bits(first + 5, 1) << index;
            if word.flag(first + 7) {
                self.codes[index] -= FIRST_VECTOR;
            }
        }
        if format != Format::Vopc {
            let rests = [Rest::Zero, Rest::SignExtend, Rest::Keep];
            self.selects[DESTINATION] = Some((part(8)?, *rests.get(word.bits(11, 2) as usize)?));
            (self.clamp, self.scale) = (word.flag(13), word.bits(14, 2));
        } else if word.flag(15) {
            self.scalar_destination = word.bits(8, 7);
        }
        (!self.codes.contains(&LITERAL)).then_some(())
    }

    /// Takes a word of DPP if the first source asks for one. Returns one that has modifiers.
    fn add_dpp(&mut self, words: &mut Words) -> Result<Option<Word>, Error> {
        let code = self.codes[0];
        let is_eight = matches!(code, DPP8 | DPP8_FETCH_INACTIVE) && !words.is_gfx9();
        if code != DPP16 && !is_eight {
            return Ok(None);
        }
        let word = words.take()?;
        self.codes[0] = FIRST_VECTOR + word.bits(0, 8);
        self.dpp = Some(if is_eight {
            Dpp {
                permutation: Permutation::Eight(word.bits(8, 24)),
                row_mask: 0xF,
                bank_mask: 0xF,
                bound_control: true,
                fetch_inactive: code == DPP8_FETCH_INACTIVE,
            }
        } else {
            let permutation = permutation(word.bits(8, 9), words.is_gfx9());
            Dpp {
                permutation: permutation.ok_or(words.reserved())?,
                row_mask: word.bits(28, 4) as u8,
                bank_mask: word.bits(24, 4) as u8,
                bound_control: word.flag(19),
                fetch_inactive: word.flag(18) && !words.is_gfx9(),
            }
        });
        Ok((!is_eight).then_some(word))
    }

    fn instruction(
        &self,
        words: &mut Words,
        row: &'static Row,
        encoding: Encoding,
    ) -> Result<Instruction, Error> {
        let read = |words: &mut Words, slot, role| self.operand(words, slot, role);
        let mut instruction = words.instruction(row, encoding, read)?;
        instruction.clamp = self.clamp;
        instruction.scale = [Scale::One, Scale::Two, Scale::Four, Scale::Half][self.scale as usize];
        instruction.dpp = self.dpp;
        Ok(instruction)
    }

    fn code(&self, field: Field) -> Option<u32> {
        Some(match field {
            Field::ScalarDestination => self.scalar_destination,
            Field::CarryOut => self.carry_out,
            Field::CarryIn => self.carry_in,
            Field::Literal => LITERAL,
            Field::Vcc => VCC.into(),
            Field::Exec => EXEC.into(),
            _ => self.codes[place(field)?],
        })
    }

    fn operand(&self, words: &mut Words, slot: Slot, role: Role) -> Result<Operand, Error> {
        let mut code = self.code(slot.field).ok_or(words.reserved())?;
        let Some(place) = place(slot.field) else {
            return words.coded(code, slot);
        };
        let is_half = slot.ty.bits() == Some(16);
        let mut is_high = Word(self.high_half).flag(place as u32);
        if is_half && self.has_half_registers && code >= FIRST_VECTOR {
            is_high = code & 0x80 != 0;
            code &= !0x80;
        }
        let mut operand = words.coded(code, slot)?;
        if let Field::AccumulatorSource | Field::AccumulatorDestination = slot.field {
            let Location::Vector(number) = operand.location else {
                return Err(words.reserved());
            };
            operand.location = Location::Accumulator(number);
        }
        if is_high && (is_half || slot.field == Field::SelectableSource) {
            operand.part = Part::Half(1);
        }
        match self.selects[place] {
            // What `v_mac_f32` adds is the whole of its destination.
            Some(_) if place == DESTINATION && role == Role::Source => {}
            Some((Part::Whole, _)) => {}
            Some(select) => (operand.part, operand.rest) = select,
            None if is_half && role == Role::Result && self.keeps_half => operand.rest = Rest::Keep,
            None => {}
        }
        if role == Role::Source {
            let bit = place.min(2) as u32;
            (operand.abs, operand.neg) = (Word(self.abs).flag(bit), Word(self.neg).flag(bit));
        }
        Ok(operand)
    }
}

/// Which of [`Fields::codes`] it is.
fn place(field: Field) -> Option<usize> {
    match field {
        Field::Source(index) => Some(index),
        Field::AccumulatorSource => Some(0),
        Field::SelectableSource => Some(2),
        Field::Destination | Field::AccumulatorDestination => Some(DESTINATION),
        _ => None,
    }
}

fn permutation(control: u32, is_gfx9: bool) -> Option<Permutation> {
    let lanes = control as u8 & 0xF;
    Some(match (control, is_gfx9) {
        (..=0xFF, _) => Permutation::Quad(control as u8),
        (0x101..=0x10F, _) => Permutation::RowShiftLeft(lanes),
        (0x111..=0x11F, _) => Permutation::RowShiftRight(lanes),
        (0x121..=0x12F, _) => Permutation::RowRotateRight(lanes),
        (0x130, true) => Permutation::WaveShiftLeft,
        (0x134, true) => Permutation::WaveRotateLeft,
        (0x138, true) => Permutation::WaveShiftRight,
        (0x13C, true) => Permutation::WaveRotateRight,
        (0x140, _) => Permutation::RowMirror,
        (0x141, _) => Permutation::RowHalfMirror,
        (0x142, true) => Permutation::Broadcast15,
        (0x143, true) => Permutation::Broadcast31,
        (0x150..=0x15F, _) => Permutation::RowShare(lanes),
        (0x160..=0x16F, false) => Permutation::RowXor(lanes),
        _ => return None,
    })
}
