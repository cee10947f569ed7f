//! What the MODE register and the output modifiers do to floats.
//!
//! The mode is nearly always known while lowering. Where it is not, the result is computed for each
//! setting, and the right one is selected.

use devrt_simt::{Arithmetic, Format, Ieee, Integer, Operation, Round, Test, Value};

use super::Alu;
use crate::decode::Scale;

pub const NEAREST: Round = Round::NearestTiesToEven;

/// The two bits from here are for single precision, and the next two for the other formats.
const ROUNDING: u32 = 0;
/// Likewise. The lower bit keeps subnormal inputs, and the upper subnormal results.
const SUBNORMALS: u32 = 4;
const CLAMP_ZEROES_NAN: u32 = 8;
/// Signalling NaNs signal in minima and maxima, and results are not scaled.
const IEEE: u32 = 9;

fn position(field: u32, format: Format) -> u32 {
    field + if format == Format::F32 { 0 } else { 2 }
}

impl Alu<'_, '_> {
    /// What `variant` gives for the `width` bits of the mode at `start`.
    fn by_mode(
        &mut self,
        start: u32,
        width: u32,
        variant: impl Fn(&mut Self, u64) -> Value,
    ) -> Value {
        let setting = self.wave.mode(start, width);
        if let Some(known) = self.wave.known(setting) {
            return variant(self, known);
        }
        (1..1 << width).fold(variant(self, 0), |others, candidate| {
            let (value, applies) = (
                variant(self, candidate),
                self.wave.equals(Integer::U32, setting, candidate),
            );
            self.select(applies, value, others)
        })
    }

    /// An operation whose result of this format is rounded as the mode says.
    pub(super) fn rounded(
        &mut self,
        format: Format,
        operation: impl Fn(Round) -> Operation,
        inputs: &[Value],
    ) -> Value {
        use Round::*;
        self.by_mode(position(ROUNDING, format), 2, |this, setting| {
            let round = [NEAREST, TowardPositive, TowardNegative, TowardZero][setting as usize];
            this.compute(operation(round), inputs)
        })
    }

    pub(super) fn extreme(&mut self, format: Format, greater: bool, a: Value, b: Value) -> Value {
        self.by_mode(IEEE, 1, |this, setting| {
            let signals = setting == 1;
            this.ieee(Ieee::Extreme { greater, signals }, format, &[a, b])
        })
    }

    pub(super) fn input(&mut self, format: Format, value: Value) -> Value {
        self.flushed_unless(position(SUBNORMALS, format), format, value)
    }

    pub(super) fn output(&mut self, format: Format, value: Value) -> Value {
        let value = self.flushed_unless(position(SUBNORMALS, format) + 1, format, value);
        self.modified(format, value)
    }

    fn flushed_unless(&mut self, bit: u32, format: Format, value: Value) -> Value {
        self.by_mode(bit, 1, |this, keeps| match keeps {
            0 => this.compute(Operation::Flush(format), &[value]),
            _ => value,
        })
    }

    /// Scales and clamps a result, if the instruction says so.
    pub(super) fn modified(&mut self, format: Format, value: Value) -> Value {
        let value = match self.instruction.scale {
            Scale::One => value,
            Scale::Two => self.scaled(format, value, 1),
            Scale::Four => self.scaled(format, value, 2),
            Scale::Half => self.scaled(format, value, -1),
        };
        if !self.instruction.clamp {
            return value;
        }
        let clamped = self.compute(Operation::ClampToUnit(format), &[value]);
        self.by_mode(CLAMP_ZEROES_NAN, 1, |this, zeroes| match zeroes {
            0 => {
                let is_number = this.test_floats(Test::Ordered, format, [value, value]);
                this.select(is_number, clamped, value)
            }
            _ => clamped,
        })
    }

    /// Scaling is ignored in IEEE mode, and if subnormal results are kept. It makes -0 into +0.
    fn scaled(&mut self, format: Format, value: Value, power: i64) -> Value {
        let (power, zero) = (self.number(power as u64), self.number(0));
        let product = self.ieee_rounded(Ieee::Scale, format, &[value, power]);
        let product = self.compute(Operation::Flush(format), &[product]);
        let product = self.ieee(Ieee::Arithmetic(Arithmetic::Add), format, &[product, zero]);
        let unless = |this: &mut Self, bit, scaled| {
            this.by_mode(bit, 1, |_, is_set| if is_set == 1 { value } else { scaled })
        };
        let scaled = unless(self, IEEE, product);
        unless(self, position(SUBNORMALS, format) + 1, scaled)
    }
}
