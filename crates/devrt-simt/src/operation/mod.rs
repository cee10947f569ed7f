//! The pure functions of one lane's values, and the one place that says what each computes.

mod apply;
mod bits;
mod compare;
mod float;
mod ieee;
mod integer;
mod lines;
mod quotient;
mod turns;
mod undefined;

pub use apply::{Apply, LaneFunction, LineRule};
pub use compare::{Comparison, Number, Test};
pub use float::{Arithmetic, Elementary};
pub use ieee::Ieee;
pub use undefined::Undefined;

use crate::number::{Format, Integer, Line, Round, Scalar, low_bits};
use apply::{Arity, Evaluate};

/// Its inputs are called `a`, `b`, `c` and `d` here. A count of bits is read as 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Copy,
    /// The bits of `a` where `c` has ones, and elsewhere those of `b`.
    Select,
    Compare(Comparison),

    Add,
    Subtract,
    AddSaturating(Integer),
    SubtractSaturating(Integer),
    /// Of `a + b + c`, as 0 or 1.
    Carry(Integer),
    /// Of `a - b - c`, as 0 or 1.
    Borrow(Integer),
    /// The low 64 bits of the whole product.
    Multiply(Integer),
    /// The same, plus `c`.
    MultiplyAdd(Integer),
    MultiplyHigh(Integer),
    /// All ones if `b` is zero, as is the remainder.
    Divide(Integer),
    Remainder(Integer),
    Minimum(Integer),
    Maximum(Integer),
    Absolute(Integer),
    /// Fills the bits above the integer.
    Extend(Integer),
    Saturate {
        from: Integer,
        to: Integer,
    },

    Not,
    And,
    Or,
    Xor,
    /// Applies the truth table `d` to each bit of the other three.
    LookUp,
    ShiftLeft,
    ShiftRight(Integer),
    CountOnes(Integer),
    LeadingZeros(Integer),
    ReverseBits(Integer),
    /// The position of the highest bit that differs from the sign; 32 ones if there is none.
    FindHighest(Integer),
    /// Of 32 bits, the position of the `c`th one from position `b` on, or backwards if `c` is negative.
    FindNth,
    /// The lowest `c` bits of `a >> b`, extended as the integer is.
    ExtractField(Integer),
    /// `a`, with `d` bits from position `c` upwards replaced by the lowest of `b`.
    InsertField,
    /// The low word of `a`, with that of `b` above it.
    JoinWords,
    /// Four of the eight bytes of the words `a` and `b`, each chosen by four bits of `c`. The
    /// highest of those asks for the byte's sign instead.
    PermuteBytes,
    /// The same with a byte of `c` for each. From 8 to 11 it asks for the sign of one of the four
    /// pairs of bytes, 12 gives zeros, and any more ones.
    PickBytes,

    /// Below double precision, this and the rest but [`Self::Ieee`] have only one NaN.
    Float(Arithmetic, Format, Round),
    /// The format is that of the result, if that is a number, and of the inputs.
    Ieee(Ieee, Format, Round),
    /// Correctly rounded to nearest.
    Elementary(Elementary, Format),
    /// The same on the upper 32 bits of a double alone.
    UpperWord(Elementary),
    /// In single precision, `a` times a reciprocal that is zero for the largest divisors.
    RoughDivide,
    /// With -0 below +0. One NaN gives the other input, unless it is kept.
    FloatExtreme {
        format: Format,
        greater: bool,
        keeps_nan: bool,
    },
    /// Makes a subnormal number a zero of the same sign.
    Flush(Format),
    /// To between 0 and 1. A NaN becomes 0.
    ClampToUnit(Format),
    /// Makes a negative number 0.
    Rectify(Format),
    /// Saturates, and gives `b` for a NaN.
    FloatToInteger {
        from: Format,
        to: Integer,
        round: Round,
    },
    IntegerToFloat {
        from: Integer,
        to: Format,
        round: Round,
    },
    /// With `whole`, it first rounds to a whole number in that way.
    FloatToFloat {
        from: Format,
        to: Format,
        round: Round,
        whole: Option<Round>,
    },
}

impl Operation {
    /// How many inputs it takes.
    pub fn arity(self) -> usize {
        self.apply(Arity)
    }

    /// Inputs that it does not take are ignored.
    pub fn evaluate(self, inputs: [u64; 4]) -> u64 {
        self.apply(Evaluate(inputs))
    }

    /// Hands its meaning to `to`.
    pub fn apply<A: Apply>(self, to: A) -> A::Output {
        match self {
            Self::Copy => to.simple_on_lines(|[a]| a, |[a]| Some(a)),
            Self::Select => to.simple_on_lines(|[a, b, c]| a & c | b & !c, lines::select),
            Self::Compare(comparison) => comparison.apply(to),

            Self::Add => to.simple_on_lines(|[a, b]| a.wrapping_add(b), |[a, b]| Some(a.plus(b))),
            Self::Subtract => {
                to.simple_on_lines(|[a, b]| a.wrapping_sub(b), |[a, b]| Some(a.minus(b)))
            }
            Self::AddSaturating(int) => {
                to.complex(move |[a, b]| int.saturate(int.read(a) + int.read(b)))
            }
            Self::SubtractSaturating(int) => {
                to.complex(move |[a, b]| int.saturate(int.read(a) - int.read(b)))
            }
            Self::Carry(int) => integer::carry(int, 1, to),
            Self::Borrow(int) => integer::carry(int, -1, to),
            Self::Multiply(int) => integer::multiply(int, to),
            Self::MultiplyAdd(int) => integer::multiply_add(int, to),
            Self::MultiplyHigh(int) => integer::multiply_high(int, to),
            Self::Divide(int) => integer::divide(int, to),
            Self::Remainder(int) => integer::remainder(int, to),
            Self::Minimum(int) => integer::extreme(int, false, to),
            Self::Maximum(int) => integer::extreme(int, true, to),
            Self::Absolute(int) => to.complex(move |[a]| int.read(a).unsigned_abs() as u64),
            Self::Extend(int) => integer::extend(int, to),
            Self::Saturate { from, to: int } => to.complex(move |[a]| int.saturate(from.read(a))),

            Self::Not => to.simple_on_lines(|[a]| !a, |[a]| Some(Line::uniform(u64::MAX).minus(a))),
            Self::And => to.simple_on_lines(|[a, b]| a & b, lines::and),
            Self::Or => to.simple_on_lines(|[a, b]| a | b, lines::or),
            Self::Xor => to.simple(|[a, b]| a ^ b),
            Self::LookUp => to.complex(|[a, b, c, table]| bits::look_up([a, b, c], table)),
            Self::ShiftLeft => {
                to.simple_on_lines(|[a, count]| bits::shift_left(a, count), lines::shift_left)
            }
            Self::ShiftRight(int) => bits::shift_right(int, to),
            Self::CountOnes(int) => to.simple(move |[a]| (a & int.mask()).count_ones().into()),
            Self::LeadingZeros(int) => {
                to.complex(move |[a]| ((a & int.mask()).leading_zeros() + int.width() - 64).into())
            }
            Self::ReverseBits(int) => to.complex(move |[a]| a.reverse_bits() >> (64 - int.width())),
            Self::FindHighest(int) => to.complex(move |[a]| bits::highest(int.read(a))),
            Self::FindNth => to.complex(|[a, b, c]| bits::nth_set(a as u32, b as u32, c as i32)),
            Self::ExtractField(int) => {
                to.complex(move |[a, b, c]| bits::field(int, a, b as u32, c as u32))
            }
            Self::InsertField => to.simple(|[whole, part, start, length]| {
                let field = bits::shift_left(low_bits(length as u32), start);
                whole & !field | bits::shift_left(part, start) & field
            }),
            Self::JoinWords => to.simple_on_lines(|[a, b]| b << 32 | a & low_bits(32), lines::join),
            Self::PermuteBytes => to.complex(|[a, b, c]| bits::permute(a, b, c)),
            Self::PickBytes => to.simple(|[a, b, c]| bits::pick(a, b, c)),

            Self::Float(arithmetic, format, round) => arithmetic.apply(format, round, to),
            Self::Ieee(function, format, round) => function.apply(format, round, to),
            Self::Elementary(elementary, format) => {
                let function = elementary.function();
                to.complex(move |[a]| format.nearest(function(format.widen(a))))
            }
            Self::UpperWord(elementary) => to.complex(move |[a]| elementary.on_upper_word(a)),
            Self::RoughDivide => {
                to.complex(|[a, b]| float::rough_quotient(f32::read(a), f32::read(b)).bits())
            }
            Self::FloatExtreme {
                format,
                greater,
                keeps_nan,
            } => float::extreme(format, greater, keeps_nan, to),
            Self::Flush(format) => {
                let (exponent, sign) = (format.infinity(), format.sign_bit());
                to.simple(move |[a]| if a & exponent == 0 { a & sign } else { a })
            }
            Self::ClampToUnit(format) => to.complex(move |[a]| match a & format.sign_bit() {
                0 if !format.is_nan(a) => format.magnitude(a).min(format.one()),
                _ => 0,
            }),
            Self::Rectify(format) => to.complex(move |[a]| match a & format.sign_bit() {
                1.. if !format.is_nan(a) => 0,
                _ => a,
            }),
            Self::FloatToInteger {
                from,
                to: int,
                round,
            } => float::to_integer(from, int, round, to),
            Self::IntegerToFloat {
                from,
                to: format,
                round,
            } => float::of_integer(from, format, round, to),
            Self::FloatToFloat {
                from,
                to: format,
                round,
                whole,
            } => float::convert(from, format, round, whole, to),
        }
    }
}
