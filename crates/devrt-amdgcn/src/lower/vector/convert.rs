//! Conversions. One to an integer saturates, and makes a NaN zero.

use devrt_simt::{Arithmetic, Format, Ieee, Integer, Operation, Round, Scalar, Value};

use super::mode::NEAREST;
use super::{Alu, Numeric};

const BYTE: Integer = Integer::new(8, false);

impl Alu<'_, '_> {
    /// `name` is what follows `v_cvt_`: perhaps a manner, then the result's type and the source's.
    pub(super) fn convert(&mut self, name: &str, sources: &[Value]) -> Option<Value> {
        match (name, sources) {
            ("pk_u8_f32" | "pkaccum_u8_f32", &[a, index, old]) => {
                let byte = self.integer_of(Format::F32, BYTE, NEAREST, a);
                let start = self.compute_with(Operation::ShiftLeft, index, 3);
                let (start, length) =
                    (self.compute_with(Operation::And, start, 24), self.number(8));
                Some(self.compute(Operation::InsertField, &[old, byte, start, length]))
            }
            (_, &[a, b]) => {
                let name = name.strip_prefix("pk_")?;
                let halves = [self.convert(name, &[a])?, self.convert(name, &[b])?];
                Some(self.join(halves, 16))
            }
            (_, &[a]) if let Some(index) = name.strip_prefix("f32_ubyte") => {
                let byte = self.field(a, 8 * index.parse::<u32>().ok()?, BYTE);
                let float = self.float_of(Integer::S32, Format::F32, byte);
                Some(self.modified(Format::F32, float))
            }
            (_, &[a]) => {
                let mut words = name.rsplit('_');
                let (from, to) = (
                    Numeric::named(words.next()?)?,
                    Numeric::named(words.next()?)?,
                );
                self.convert_one(words.next(), from, to, a)
            }
            _ => None,
        }
    }

    fn convert_one(
        &mut self,
        manner: Option<&str>,
        from: Numeric,
        to: Numeric,
        a: Value,
    ) -> Option<Value> {
        use Numeric::{Float, Integer};
        let (format, float) = match (manner, from, to) {
            (None, Integer(from), Integer(to)) if from.width() < to.width() => {
                return Some(self.field(a, 0, from));
            }
            (None, Integer(from), Integer(to)) => {
                return Some(self.compute(Operation::Saturate { from, to }, &[a]));
            }
            (_, Float(from), Integer(to)) => return self.quantised(manner, from, to, a),
            (None, Integer(from), Float(to)) => (to, self.float_of(from, to, a)),
            (Some("off"), Integer(from), Float(to)) => {
                let (sixteenths, power) = (self.float_of(from, to, a), self.number((-4).bits()));
                (to, self.ieee(Ieee::Scale, to, &[sixteenths, power]))
            }
            (None, Float(from), Float(to)) => (to, self.converted(from, to, a)),
            (Some("rtz"), Float(from), Float(to)) => {
                let cut = Operation::Ieee(Ieee::Convert(from), to, Round::TowardZero);
                let a = self.input(from, a);
                (to, self.compute(cut, &[a]))
            }
            _ => return None,
        };
        Some(self.output(format, float))
    }

    fn quantised(
        &mut self,
        manner: Option<&str>,
        from: Format,
        to: Integer,
        a: Value,
    ) -> Option<Value> {
        let a = self.input(from, a);
        // Sums and products are exact enough as doubles.
        let widened = |this: &mut Self, arithmetic, b: f64| {
            let inputs = [
                this.ieee(Ieee::Convert(from), Format::F64, &[a]),
                this.number(b.bits()),
            ];
            this.ieee(Ieee::Arithmetic(arithmetic), Format::F64, &inputs)
        };
        Some(match manner {
            None => self.integer_of(from, to, Round::TowardZero, a),
            Some("floor") => self.integer_of(from, to, Round::TowardNegative, a),
            Some("nearest") => {
                let raised = widened(self, Arithmetic::Add, 0.5);
                self.integer_of(Format::F64, to, Round::TowardNegative, raised)
            }
            // 1.0 becomes the greatest integer, and -1.0 its negative.
            Some("norm") => {
                let greatest = to.saturate(i128::MAX);
                let scaled = widened(self, Arithmetic::Multiply, greatest as f64);
                let whole = self.integer_of(Format::F64, to, NEAREST, scaled);
                self.compute_with(
                    Operation::Maximum(Integer::S64),
                    whole,
                    greatest.wrapping_neg(),
                )
            }
            _ => return None,
        })
    }

    fn integer_of(&mut self, from: Format, to: Integer, round: Round, a: Value) -> Value {
        self.compute_with(Operation::FloatToInteger { from, to, round }, a, 0)
    }

    fn float_of(&mut self, from: Integer, to: Format, a: Value) -> Value {
        self.rounded(
            to,
            |round| Operation::IntegerToFloat { from, to, round },
            &[a],
        )
    }

    pub(super) fn converted(&mut self, from: Format, to: Format, a: Value) -> Value {
        let a = self.input(from, a);
        match to.width() > from.width() {
            true => self.ieee(Ieee::Convert(from), to, &[a]),
            false => self.ieee_rounded(Ieee::Convert(from), to, &[a]),
        }
    }
}
