//! Sums over the small elements of a word: dot products, absolute differences and averages.

use devrt_simt::{Arithmetic, Format, Ieee, Integer, Operation, Value};

use super::{Alu, Numeric};

const BYTE: Integer = Integer::new(8, false);

impl Alu<'_, '_> {
    /// `name` is like `dot4_i32_i8`.
    pub(super) fn dot(&mut self, name: &str, registers: &[Value]) -> Option<Value> {
        let (types, sources) = (name.split_once('_')?.1, &self.instruction.sources);
        let ((sum, element), &[a, b, c]) = (types.split_once('_')?, registers) else {
            return None;
        };
        // With `iu`, a bit of the instruction says of each factor whether it is signed.
        let (element, signs) = match element.strip_prefix("iu") {
            Some(width) => (
                Numeric::Integer(Integer::new(width.parse().ok()?, false)),
                [0, 1].map(|side| self.instruction.op_sel >> side & 1 != 0),
            ),
            None => (Numeric::named(element)?, [element.starts_with('i'); 2]),
        };
        let mut total = self.source(&sources[2], c);
        match (Numeric::named(sum)?, element) {
            (Numeric::Float(sum), Numeric::Float(element)) => {
                let factors = [self.elements(&sources[0], a), self.elements(&sources[1], b)];
                Some(self.float_dot(sum, element, factors, total))
            }
            (Numeric::Integer(sum), Numeric::Integer(element)) => {
                let words = [(&sources[0], a), (&sources[1], b)].map(|(operand, bits)| {
                    if operand.ty.element().is_none() {
                        return bits;
                    }
                    let halves = self.elements(operand, bits);
                    self.join(halves, 16)
                });
                total = self.exact_addend(sum, total);
                for start in (0..32).step_by(element.width() as usize) {
                    let int = |side: usize| Integer::new(element.width(), signs[side]);
                    let [a, b] = [0, 1].map(|side| self.field(words[side], start, int(side)));
                    total = self.compute(Operation::MultiplyAdd(Integer::S32), &[a, b, total]);
                }
                Some(self.clamped_to(sum, total))
            }
            _ => None,
        }
    }

    /// The manuals do not say how it rounds on the way. Here each product is added in single
    /// precision. It ignores the mode.
    fn float_dot(
        &mut self,
        sum: Format,
        element: Format,
        [a, b]: [[Value; 2]; 2],
        c: Value,
    ) -> Value {
        let flushed = |this: &mut Self, format, value| match sum == Format::Bf16
            || this.wave.architecture().is_gfx9()
        {
            true => this.flush(format, value),
            false => value,
        };
        let widened = |this: &mut Self, format, value| {
            let value = flushed(this, format, value);
            this.ieee(Ieee::Convert(format), Format::F32, &[value])
        };
        let mut total = widened(self, sum, c);
        for (a, b) in a.into_iter().zip(b) {
            let [a, b] = [a, b].map(|factor| widened(self, element, factor));
            total = self.ieee(
                Ieee::Arithmetic(Arithmetic::Fused),
                Format::F32,
                &[a, b, total],
            );
        }
        let total = self.ieee(Ieee::Convert(Format::F32), sum, &[total]);
        let total = flushed(self, sum, total);
        match self.wave.architecture().is_gfx9() {
            true => self.modified(sum, total),
            false => total,
        }
    }

    pub(super) fn sum_of_differences(
        &mut self,
        name: &str,
        int: Integer,
        sources: &[Value],
    ) -> Option<Value> {
        let &[a, b, c] = sources else { return None };
        Some(match name {
            "sad" | "msad" | "sad_hi" => {
                let mut sum = self.distance(int, name == "msad", a, b);
                if name == "sad_hi" {
                    sum = self.compute_with(Operation::ShiftLeft, sum, 16);
                }
                let c = self.exact_addend(Integer::U32, c);
                let sum = self.compute(Operation::Add, &[sum, c]);
                self.clamped_to(Integer::U32, sum)
            }
            // Four sums of 16 bits, for the four bytes of `a` from each of its first four.
            "qsad_pk_u16" | "mqsad_pk_u16" => {
                let (down, half) = (Operation::ShiftRight(Integer::U64), Integer::new(16, false));
                let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| {
                    let window = self.compute_with(down, a, 8 * index);
                    let sum = self.distance(int, name.starts_with('m'), window, b);
                    let addend = self.compute_with(down, c, 16 * index);
                    let addend = self.exact_addend(half, addend);
                    let sum = self.compute(Operation::Add, &[sum, addend]);
                    self.clamped_to(half, sum)
                });
                let words = [
                    self.join([first, second], 16),
                    self.join([third, fourth], 16),
                ];
                self.join(words, 32)
            }
            // The lowest bit of each byte of `c` says whether that average rounds up.
            "lerp" => [0, 8, 16, 24]
                .into_iter()
                .fold(self.number(0), |result, start| {
                    let [a, b] = [a, b].map(|word| self.field(word, start, BYTE));
                    let up = self.field(c, start, Integer::new(1, false));
                    let sum = self.chain([Operation::Add; 2], [a, b, up]);
                    let (average, start) = (self.field(sum, 1, BYTE), self.number(start.into()));
                    self.chain(
                        [Operation::ShiftLeft, Operation::Or],
                        [average, start, result],
                    )
                }),
            _ => return None,
        })
    }

    /// With `skips_zeros`, the elements where `b` is zero do not count.
    fn distance(&mut self, int: Integer, skips_zeros: bool, a: Value, b: Value) -> Value {
        let zero = self.number(0);
        (0..32)
            .step_by(int.width() as usize)
            .fold(zero, |sum, start| {
                let [a, b] = [a, b].map(|word| self.field(word, start, int));
                let difference = self.compute(Operation::Subtract, &[a, b]);
                let mut size = self.compute(Operation::Absolute(Integer::S64), &[difference]);
                if skips_zeros {
                    let is_zero = self.wave.equals(int, b, 0);
                    size = self.select(is_zero, zero, size);
                }
                self.compute(Operation::Add, &[sum, size])
            })
    }
}
