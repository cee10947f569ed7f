//! Floating-point arithmetic and conversions. Single and double precision, rounded to nearest, use
//! the host's own.

use super::apply::Apply;
use super::integer::{extender, low_word};
use crate::number::{Format, Integer, Round, Scalar};

pub const NEAREST: Round = Round::NearestTiesToEven;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    /// `a * b + c`, rounded once.
    Fused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elementary {
    Reciprocal,
    ReciprocalRoot,
    Sin,
    Cos,
    Log2,
    Exp2,
    Tanh,
}

impl Arithmetic {
    pub(super) fn apply<A: Apply>(self, format: Format, round: Round, to: A) -> A::Output {
        macro_rules! native {
            ($float:ident) => {
                match self {
                    Self::Add => to.simple(|[a, b]| ($float::read(a) + $float::read(b)).bits()),
                    Self::Subtract => {
                        to.simple(|[a, b]| ($float::read(a) - $float::read(b)).bits())
                    }
                    Self::Multiply => {
                        to.simple(|[a, b]| ($float::read(a) * $float::read(b)).bits())
                    }
                    Self::Divide => to.simple(|[a, b]| ($float::read(a) / $float::read(b)).bits()),
                    Self::SquareRoot => to.simple(|[a]| $float::read(a).sqrt().bits()),
                    Self::Fused => to.simple(|[a, b, c]| {
                        let (a, b, c) = ($float::read(a), $float::read(b), $float::read(c));
                        a.mul_add(b, c).bits()
                    }),
                }
            };
        }
        match (self, format, round) {
            (_, Format::F32, NEAREST) => native!(f32),
            (_, Format::F64, NEAREST) => native!(f64),
            (Self::Add, ..) => to.complex(move |[a, b]| format.add(a, b, round)),
            (Self::Subtract, ..) => {
                to.complex(move |[a, b]| format.add(a, b ^ format.sign_bit(), round))
            }
            (Self::Multiply, ..) => to.complex(move |[a, b]| format.multiply(a, b, round)),
            (Self::Divide, ..) => to.complex(move |[a, b]| format.divide(a, b, round)),
            (Self::SquareRoot, ..) => to.complex(move |[a]| format.square_root(a, round)),
            (Self::Fused, ..) => to.complex(move |[a, b, c]| format.fused(a, b, c, round)),
        }
    }
}

impl Elementary {
    pub(super) fn function(self) -> fn(f64) -> f64 {
        match self {
            Self::Reciprocal => f64::recip,
            Self::ReciprocalRoot => |x| x.sqrt().recip(),
            Self::Sin => libm::sin,
            Self::Cos => libm::cos,
            Self::Log2 => libm::log2,
            Self::Exp2 => libm::exp2,
            Self::Tanh => libm::tanh,
        }
    }

    pub(super) fn on_upper_word(self, bits: u64) -> u64 {
        const UPPER: u64 = u64::MAX << 32;
        let result = self.function()(f64::read(bits & UPPER));
        match result.is_nan() || f64::read(bits).is_nan() {
            true => Format::F64.nan() & UPPER,
            false => (result.bits() + (1 << 31)) & UPPER,
        }
    }
}

#[inline]
pub fn rough_quotient(a: f32, b: f32) -> f32 {
    if b.recip().is_subnormal() {
        a * 0_f32.copysign(b)
    } else {
        a / b
    }
}

pub fn extreme<A: Apply>(format: Format, greater: bool, keeps_nan: bool, to: A) -> A::Output {
    let (sign, infinity, nan) = (format.sign_bit(), format.infinity(), format.nan());
    // An integer that orders as the number does, with -0 below +0.
    let rank = move |bits: u64| (bits & nan ^ (bits & sign != 0).bits()) as i64;
    to.simple(
        move |[a, b]| match (a & nan > infinity, b & nan > infinity) {
            (false, false) if (rank(a) > rank(b)) == greater => a,
            (false, false) => b,
            (false, true) if !keeps_nan => a,
            (true, false) if !keeps_nan => b,
            _ => nan,
        },
    )
}

#[inline(always)]
pub fn to_whole(x: f64, round: Round) -> f64 {
    match round {
        Round::NearestTiesToEven => x.round_ties_even(),
        Round::NearestTiesToAway => x.round(),
        Round::TowardZero => x.trunc(),
        Round::TowardNegative => x.floor(),
        Round::TowardPositive => x.ceil(),
    }
}

pub fn to_integer<A: Apply>(from: Format, int: Integer, round: Round, to: A) -> A::Output {
    let cast = |x: f64, for_nan: u64| match x.is_nan() {
        true => for_nan,
        false => (low_word(x.trunc().clamp(i32::MIN.into(), i32::MAX.into())) as i32).bits(),
    };
    let cast_unsigned = |x: f64, for_nan: u64| match x.is_nan() {
        true => for_nan,
        false => low_word(x.trunc().clamp(0.0, u32::MAX.into())).into(),
    };
    match (from, int, round) {
        (Format::F32, Integer::U32, Round::TowardZero) => {
            to.simple(move |[a, b]| cast_unsigned(f32::read(a).into(), b))
        }
        (Format::F64, Integer::U32, Round::TowardZero) => {
            to.simple(move |[a, b]| cast_unsigned(f64::read(a), b))
        }
        (Format::F32, Integer::S32, Round::TowardZero) => {
            to.simple(move |[a, b]| cast(f32::read(a).into(), b))
        }
        (Format::F64, Integer::S32, Round::TowardZero) => {
            to.simple(move |[a, b]| cast(f64::read(a), b))
        }
        _ => to.complex(move |[a, for_nan]| match to_whole(from.widen(a), round) {
            x if x.is_nan() => for_nan,
            x if x < 0.0 => int.saturate((x as i64).into()),
            x => int.saturate((x as u64).into()),
        }),
    }
}

pub fn of_integer<A: Apply>(from: Integer, format: Format, round: Round, to: A) -> A::Output {
    let extend = extender(from);
    match (from, format, round) {
        (Integer::S32, Format::F32, NEAREST) => to.simple(|[a]| (a as i32 as f32).bits()),
        (Integer::S32, Format::F64, _) => to.simple(|[a]| f64::from(a as i32).bits()),
        (Integer::U64, Format::F32, NEAREST) => to.complex(|[a]| (a as f32).bits()),
        (Integer::U64, Format::F64, NEAREST) => to.complex(|[a]| (a as f64).bits()),
        (_, Format::F32, NEAREST) => to.simple(move |[a]| (extend(a) as i64 as f32).bits()),
        (_, Format::F64, NEAREST) => to.simple(move |[a]| (extend(a) as i64 as f64).bits()),
        _ => to.complex(move |[a]| format.of_integer(from.read(a), round)),
    }
}

pub fn convert<A: Apply>(
    from: Format,
    format: Format,
    round: Round,
    whole: Option<Round>,
    to: A,
) -> A::Output {
    match (from, format, round, whole) {
        (Format::F32, Format::F64, _, None) => to.simple(|[a]| f64::from(f32::read(a)).bits()),
        (Format::F64, Format::F32, NEAREST, None) => to.simple(|[a]| (f64::read(a) as f32).bits()),
        _ => to.complex(move |[a]| {
            let x = from.widen(a);
            format.narrow(whole.map_or(x, |whole| to_whole(x, whole)), round)
        }),
    }
}
