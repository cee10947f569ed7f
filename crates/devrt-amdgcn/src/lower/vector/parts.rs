//! Takes a source out of its register and puts a result into one: bytes, halves and signs.

use devrt_simt::{Integer, Operation, Value, low_bits};

use super::{Alu, Values};
use crate::decode::{Location, Operand, Part, Rest, Type};

/// Its lowest bit and its width, unless it is the whole.
fn span(part: Part) -> Option<(u32, u32)> {
    match part {
        Part::Whole => None,
        Part::Byte(index) => Some((8 * u32::from(index), 8)),
        Part::Half(index) => Some((16 * u32::from(index), 16)),
        Part::Word(index) => Some((32 * u32::from(index), 32)),
    }
}

impl Alu<'_, '_> {
    /// All the bits of each source's registers.
    pub(super) fn registers(&mut self) -> Option<Values> {
        let sources = self.instruction.sources.iter();
        let mut values = sources
            .map(|operand| self.read(operand))
            .collect::<Option<Values>>()?;
        if let (Some(dpp), Some(first)) = (self.instruction.dpp, values.first_mut()) {
            *first = self.permuted(&self.instruction.sources[0], dpp);
        }
        Some(values)
    }

    /// A mask gives each lane's predicate.
    pub(super) fn read(&mut self, operand: &Operand) -> Option<Value> {
        match (operand.ty, operand.registers) {
            (Type::Mask, _) => Some(self.wave.read_mask(operand)),
            (_, 1 | 2) => Some(self.wave.read_whole(operand)),
            _ => None,
        }
    }

    pub(super) fn write(&mut self, operand: &Operand, value: Value) {
        match operand.ty {
            _ if operand.location == Location::Null => {}
            Type::Mask => self.wave.write_mask(operand, value),
            _ => self.wave.write_whole(operand, value),
        }
    }

    pub(super) fn source(&mut self, operand: &Operand, bits: Value) -> Value {
        match operand.ty.bits() {
            Some(width) => self.element(operand, bits, width),
            None => bits,
        }
    }

    /// The low and the high one of a packed source.
    pub(super) fn elements(&mut self, operand: &Operand, bits: Value) -> [Value; 2] {
        let high = Operand {
            part: operand.high_part,
            neg: operand.neg_high,
            ..*operand
        };
        let width = operand.ty.bits().unwrap_or(64) / 2;
        [*operand, high].map(|operand| self.element(&operand, bits, width))
    }

    fn element(&mut self, operand: &Operand, mut value: Value, width: u32) -> Value {
        if let Part::Word(index) = operand.part {
            value = self.wave.split(value)[usize::from(index)];
        } else if let Some((start, length)) = span(operand.part) {
            let int = Integer::new(length, operand.rest == Rest::SignExtend);
            value = match length < width {
                true => self.field(value, start, int),
                false => self.shifted_down(value, start),
            };
        }
        let sign = 1 << (width - 1);
        match (operand.abs, operand.neg) {
            (false, false) => value,
            (false, true) => self.compute_with(Operation::Xor, value, sign),
            (true, false) => self.compute_with(Operation::And, value, sign - 1),
            (true, true) => self.compute_with(Operation::Or, value, sign),
        }
    }

    /// The bits of a word from `start` on.
    fn shifted_down(&mut self, value: Value, start: u32) -> Value {
        match start {
            0 => value,
            _ => self.compute_with(Operation::ShiftRight(Integer::U32), value, start.into()),
        }
    }

    /// The `int` at bit `start` of a word, extended.
    pub(super) fn field(&mut self, word: Value, start: u32, int: Integer) -> Value {
        if start + int.width() >= 32 {
            let shift = Operation::ShiftRight(Integer::new(32, int.signed));
            return self.compute_with(shift, word, start.into());
        }
        let low = self.shifted_down(word, start);
        match int.signed {
            true => self.compute(Operation::Extend(int), &[low]),
            false => self.compute_with(Operation::And, low, int.mask()),
        }
    }

    /// Puts the second of two values of `width` bits above the first.
    pub(super) fn join(&mut self, [low, high]: [Value; 2], width: u32) -> Value {
        if width == 32 {
            return self.compute(Operation::JoinWords, &[low, high]);
        }
        let high = self.compute_with(Operation::ShiftLeft, high, width.into());
        let mask = self.number(low_bits(width));
        self.select(mask, low, high)
    }

    /// What a result's registers hold afterwards. `old` stands in for what they hold now.
    pub(super) fn place(&mut self, result: &Operand, value: Value, old: Option<Value>) -> Value {
        if result.ty == Type::Mask {
            let enabled = self.enabled;
            return enabled.map_or(value, |it| self.compute(Operation::And, &[value, it]));
        }
        let old = |this: &mut Self| old.or_else(|| this.read(result)).unwrap_or(value);
        let mut placed = value;
        if let Some((start, length)) = span(result.part).filter(|_| result.ty.element().is_none()) {
            placed = match result.rest {
                Rest::Keep => value,
                rest => self.field(value, 0, Integer::new(length, rest == Rest::SignExtend)),
            };
            if start != 0 {
                placed = self.compute_with(Operation::ShiftLeft, placed, start.into());
            }
            if result.rest == Rest::Keep {
                let (mask, old) = (self.number(low_bits(length) << start), old(self));
                placed = self.select(mask, placed, old);
            }
        }
        if let Some(enabled) = self.enabled {
            let old = old(self);
            placed = self.select(enabled, placed, old);
        }
        placed
    }
}
