//! Floating-point arithmetic.
//!
//! Reciprocals, roots, logarithms, powers and sines are rounded as well as the host can. That is
//! within the error that the manuals allow, but a card's last bits may differ.

use devrt_simt::{Arithmetic, Elementary, Format, Ieee, Integer, Operation, Round, Test, Value};

use super::mode::NEAREST;
use super::{Alu, Numeric, Values};
use crate::decode::Type;

impl Alu<'_, '_> {
    pub(super) fn float(&mut self, name: &str, format: Format, sources: &[Value]) -> Option<Value> {
        let result = match (name, sources) {
            ("frexp_exp_i32" | "frexp_exp_i16", &[a]) => {
                let a = self.input(format, a);
                return Some(self.ieee(Ieee::Exponent, format, &[a]));
            }
            ("pack_b32", &[a, b]) => {
                let halves = [a, b].map(|half| self.input(format, half));
                return Some(self.join(halves, 16));
            }
            ("div_fixup", &[quotient, b, c]) => {
                let (b, c) = (self.input(format, b), self.input(format, c));
                let finished =
                    (self.whole_division(format, [quotient, b, c])).unwrap_or_else(|| {
                        self.ieee_rounded(Ieee::FinishQuotient, format, &[quotient, b, c])
                    });
                return Some(self.modified(format, finished));
            }
            ("div_fmas", &[_, _, _, _]) => {
                self.ieee_rounded(Ieee::UnscaleQuotient, format, sources)
            }
            ("trig_preop", &[_, _]) => self.ieee(Ieee::TwoOverPi, format, sources),
            ("ldexp", &[a, mut power]) => {
                if format == Format::F16 {
                    power = self.field(power, 0, Integer::new(16, true));
                }
                let a = self.whole_root(a).unwrap_or(a);
                let a = self.input(format, a);
                self.ieee_rounded(Ieee::Scale, format, &[a, power])
            }
            ("fma_mix" | "fma_mixlo" | "fma_mixhi", &[_, _, _]) => self.mixed(format, sources),
            _ => {
                let inputs: Values = sources.iter().map(|&it| self.input(format, it)).collect();
                match inputs[..] {
                    [a] => self.function(name, format, a)?,
                    _ => self.arithmetic(name, format, &inputs)?,
                }
            }
        };
        Some(self.output(format, result))
    }

    fn arithmetic(&mut self, name: &str, format: Format, inputs: &[Value]) -> Option<Value> {
        use Arithmetic::*;
        let twice = |this: &mut Self, [first, second]: [bool; 2], [a, b, c]: [Value; 3]| {
            let partial = this.extreme(format, first, a, b);
            this.extreme(format, second, partial, c)
        };
        Some(match (name, inputs) {
            ("add", &[a, b]) if let Some(b) = self.negative_of(format, b) => {
                self.calculate(Subtract, format, &[a, b])
            }
            ("add", &[_, _]) => self.calculate(Add, format, inputs),
            ("sub", &[a, b]) | ("subrev", &[b, a]) => self.calculate(Subtract, format, &[a, b]),
            ("mul", &[_, _]) => self.calculate(Multiply, format, inputs),
            ("fma", &[_, _, _]) => self.calculate(Fused, format, inputs),
            // It rounds twice, and has no subnormal numbers.
            ("mad", &[a, b, c]) => {
                let [a, b, c] = [a, b, c].map(|it| self.flush(format, it));
                let product = self.calculate(Multiply, format, &[a, b]);
                let product = self.flush(format, product);
                let sum = self.calculate(Add, format, &[product, c]);
                self.flush(format, sum)
            }
            // Zero times anything is zero.
            (_, &[a, b, ..]) if let Some(plain) = name.strip_suffix("_dx9_zero") => {
                let (usual, zero) = (self.arithmetic(plain, format, inputs)?, self.number(0));
                [a, b].into_iter().fold(usual, |result, factor| {
                    let is_zero = self.test_floats(Test::Equal, format, [factor, zero]);
                    self.select(is_zero, *inputs.get(2).unwrap_or(&zero), result)
                })
            }
            ("min" | "max", &[a, b]) => self.extreme(format, name == "max", a, b),
            ("min3", &[a, b, c]) => twice(self, [false, false], [a, b, c]),
            ("max3", &[a, b, c]) => twice(self, [true, true], [a, b, c]),
            ("minmax", &[a, b, c]) => twice(self, [false, true], [a, b, c]),
            ("maxmin", &[a, b, c]) => twice(self, [true, false], [a, b, c]),
            // With a NaN among them it gives the least.
            ("med3", &[a, b, c]) => {
                let upper = twice(self, [true, false], [a, b, c]);
                let median = twice(self, [false, true], [a, b, upper]);
                let least = twice(self, [false, false], [a, b, c]);
                [[a, b], [b, c]].into_iter().fold(median, |result, pair| {
                    let are_numbers = self.test_floats(Test::Ordered, format, pair);
                    self.select(are_numbers, result, least)
                })
            }
            _ => return None,
        })
    }

    fn function(&mut self, name: &str, format: Format, a: Value) -> Option<Value> {
        let whole = |this: &mut Self, round| {
            this.compute(Operation::Ieee(Ieee::Whole, format, round), &[a])
        };
        Some(match name {
            "trunc" => whole(self, Round::TowardZero),
            "floor" => whole(self, Round::TowardNegative),
            "ceil" => whole(self, Round::TowardPositive),
            "rndne" => whole(self, NEAREST),
            "fract" => self.ieee_rounded(Ieee::Fraction, format, &[a]),
            "frexp_mant" => self.ieee(Ieee::Significand, format, &[a]),
            "sin" => self.ieee(Ieee::SinOfTurns, format, &[a]),
            "cos" => self.ieee(Ieee::CosOfTurns, format, &[a]),
            // In single precision the rest have no subnormal numbers, whatever the mode.
            _ if format == Format::F32 => {
                let a = self.flush(format, a);
                let result = self.approximation(name, format, a)?;
                self.flush(format, result)
            }
            _ => self.approximation(name, format, a)?,
        })
    }

    fn approximation(&mut self, name: &str, format: Format, a: Value) -> Option<Value> {
        let function = match name {
            "rcp" | "rcp_iflag" => {
                let one = self.number(format.one());
                return Some(self.ieee(Ieee::Arithmetic(Arithmetic::Divide), format, &[one, a]));
            }
            "sqrt" => Ieee::Arithmetic(Arithmetic::SquareRoot),
            // Two roundings to doubles are near enough, and the host has vectors for both.
            "rsq" if format == Format::F64 => {
                let root = self.approximation("sqrt", format, a)?;
                return self.approximation("rcp", format, root);
            }
            "rsq" => {
                let double = self.ieee(Ieee::Convert(format), Format::F64, &[a]);
                let inverse = self.approximation(name, Format::F64, double)?;
                return Some(self.ieee(Ieee::Convert(Format::F64), format, &[inverse]));
            }
            "exp" | "exp_legacy" => Ieee::Elementary(Elementary::Exp2),
            "log" | "log_legacy" => Ieee::Elementary(Elementary::Log2),
            _ => return None,
        };
        Some(self.ieee(function, format, &[a]))
    }

    /// Each source has half or single precision. A result in half precision is rounded twice.
    fn mixed(&mut self, format: Format, sources: &[Value]) -> Value {
        let operands = self.instruction.sources.iter().zip(sources);
        let singles: Values = operands
            .map(|(operand, &value)| match operand.ty {
                Type::F16 => self.converted(Format::F16, Format::F32, value),
                _ => self.input(Format::F32, value),
            })
            .collect();
        let sum = self.calculate(Arithmetic::Fused, Format::F32, &singles);
        match format {
            Format::F32 => sum,
            _ => self.converted(Format::F32, format, sum),
        }
    }

    /// Gives the scaled operand, and the predicate for `v_div_fmas`.
    pub(super) fn scale_for_division(
        &mut self,
        ty: Numeric,
        sources: &[Value],
    ) -> Option<[Value; 2]> {
        let (Numeric::Float(format), &[a, b, c]) = (ty, sources) else {
            return None;
        };
        let inputs = [a, b, c].map(|it| self.input(format, it));
        let scaled = self.ieee(Ieee::ScaleForDivision, format, &inputs);
        Some([
            self.output(format, scaled),
            self.ieee(Ieee::IsQuotientScaled, format, &[b, c]),
        ])
    }

    /// For a function that the rounding mode does not affect.
    pub(super) fn ieee(&mut self, function: Ieee, format: Format, inputs: &[Value]) -> Value {
        self.compute(Operation::Ieee(function, format, NEAREST), inputs)
    }

    pub(super) fn ieee_rounded(
        &mut self,
        function: Ieee,
        format: Format,
        inputs: &[Value],
    ) -> Value {
        self.rounded(
            format,
            |round| Operation::Ieee(function, format, round),
            inputs,
        )
    }

    fn calculate(&mut self, arithmetic: Arithmetic, format: Format, inputs: &[Value]) -> Value {
        self.ieee_rounded(Ieee::Arithmetic(arithmetic), format, inputs)
    }

    pub(super) fn flush(&mut self, format: Format, value: Value) -> Value {
        match self.origin(value) {
            Some((earlier, _)) if earlier == Operation::Flush(format) => value,
            _ => self.compute(Operation::Flush(format), &[value]),
        }
    }
}
