//! Floating-point functions that treat NaNs as IEEE 754 recommends.
//!
//! A NaN among the inputs comes out quiet, with its payload. Which one does, if there are several,
//! is left open. An invalid operation gives the negative quiet NaN.

use super::apply::Apply;
use super::float::{Arithmetic, Elementary, NEAREST, to_whole};
use super::{quotient, turns};
use crate::number::{Format, Round, Scalar, low_bits, power_of_two, scale_double};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ieee {
    Arithmetic(Arithmetic),
    /// Always rounded to nearest, as are the next two.
    Elementary(Elementary),
    /// Of an angle in whole turns.
    SinOfTurns,
    CosOfTurns,
    /// From this format.
    Convert(Format),
    /// Rounds to a whole number.
    Whole,
    /// `a - floor(a)`, but less than 1.
    Fraction,
    /// `a` times two to the power of the signed word `b`.
    Scale,
    /// What C's `frexp` returns.
    Significand,
    /// What it stores, or 0 if `a` is not finite.
    Exponent,
    /// With -0 below +0. One NaN gives the other input, unless it is a signalling one and `signals`.
    Extreme {
        greater: bool,
        signals: bool,
    },
    /// Whether `b` has the bit of the class of `a`. From bit 0, those are signalling NaNs, quiet
    /// ones, and then the infinite, normal, subnormal and zero numbers in rising order.
    IsOfClass,
    /// Scales `a`, which is the divisor `b` or the dividend `c`, so that the steps of Newton's method
    /// stay in the normal range. This and the next two are for single and double precision.
    ScaleForDivision,
    /// Whether that scales only one of the divisor `a` and the dividend `b`.
    IsQuotientScaled,
    /// `a * b + c`, where `c` is nearly the quotient, with that scaling undone if the predicate `d`
    /// is true. It is rounded once.
    UnscaleQuotient,
    /// Given `a` for `c / b`, sets its sign and deals with zeros, infinities and overflow.
    FinishQuotient,
    /// In double precision, piece `b` of the bits of 2/π that matter to the sine of `a`.
    TwoOverPi,
}

impl Ieee {
    pub(super) fn apply<A: Apply>(self, format: Format, round: Round, to: A) -> A::Output {
        match self {
            Self::Arithmetic(arithmetic) => calculate(arithmetic, format, round, to),
            Self::Elementary(elementary) => approximate(elementary.function(), format, to),
            Self::SinOfTurns => approximate(turns::sin, format, to),
            Self::CosOfTurns => approximate(turns::cos, format, to),
            Self::Convert(from) => convert(from, format, round, to),
            Self::Whole => whole(format, round, to),
            Self::Fraction => to.complex(move |[a]| fraction(format, round, a)),
            Self::Scale => scale(format, round, to),
            Self::Significand => to.complex(move |[a]| {
                let significand = libm::frexp(format.widen(a)).0;
                format.passing_nan(&[a], format.nearest(significand))
            }),
            Self::Exponent => to.complex(move |[a]| libm::frexp(format.widen(a)).1.bits()),
            Self::Extreme { greater, signals } => extreme(format, greater, signals, to),
            Self::IsOfClass => is_of_class(format, to),
            Self::ScaleForDivision => quotient::scale(format, to),
            Self::IsQuotientScaled => quotient::is_scaled(format, to),
            Self::UnscaleQuotient => quotient::unscale(format, round, to),
            Self::FinishQuotient => quotient::finish(format, round, to),
            Self::TwoOverPi => to.complex(|[a, b]| turns::two_over_pi(a, b as u32 % 32).bits()),
        }
    }

    /// The bits that it reads of each input.
    pub(super) fn bits_read(self, format: Format) -> [u64; 4] {
        let number = low_bits(format.width());
        match self {
            Self::Convert(from) => [low_bits(from.width()); 4],
            Self::Scale => [number, low_bits(32), 0, 0],
            Self::IsOfClass => [number, low_bits(10), 0, 0],
            Self::TwoOverPi => [Format::F64.infinity(), low_bits(5), 0, 0],
            _ => [number; 4],
        }
    }
}

/// Unlike [`Scalar::bits`], it keeps a NaN as it is.
#[inline(always)]
pub fn raw(single: f32) -> u64 {
    single.to_bits().into()
}

fn calculate<A: Apply>(arithmetic: Arithmetic, format: Format, round: Round, to: A) -> A::Output {
    use Arithmetic::*;
    let read = f32::read;
    match (arithmetic, format, round) {
        (_, Format::F64, NEAREST) => arithmetic.apply(format, round, to),
        (Add, Format::F32, NEAREST) => to.simple(move |[a, b]| raw(read(a) + read(b))),
        (Subtract, Format::F32, NEAREST) => to.simple(move |[a, b]| raw(read(a) - read(b))),
        (Multiply, Format::F32, NEAREST) => to.simple(move |[a, b]| raw(read(a) * read(b))),
        (Divide, Format::F32, NEAREST) => to.simple(move |[a, b]| raw(read(a) / read(b))),
        (SquareRoot, Format::F32, NEAREST) => to.simple(move |[a]| raw(read(a).sqrt())),
        (Fused, Format::F32, NEAREST) => {
            to.simple(move |[a, b, c]| raw(read(a).mul_add(read(b), read(c))))
        }
        (SquareRoot, ..) => {
            to.complex(move |[a]| format.passing_nan(&[a], format.square_root(a, round)))
        }
        (Fused, ..) => to
            .complex(move |[a, b, c]| format.passing_nan(&[a, b, c], format.fused(a, b, c, round))),
        (Add | Subtract | Multiply | Divide, ..) => to.complex(move |[a, b]| {
            let result = match arithmetic {
                Add => format.add(a, b, round),
                Subtract => format.add(a, b ^ format.sign_bit(), round),
                Multiply => format.multiply(a, b, round),
                _ => format.divide(a, b, round),
            };
            format.passing_nan(&[a, b], result)
        }),
    }
}

fn approximate<A: Apply>(function: fn(f64) -> f64, format: Format, to: A) -> A::Output {
    to.complex(move |[a]| format.passing_nan(&[a], format.nearest(function(format.widen(a)))))
}

fn convert<A: Apply>(from: Format, format: Format, round: Round, to: A) -> A::Output {
    match (from, format, round) {
        (Format::F32, Format::F64, _) => super::float::convert(from, format, round, None, to),
        (Format::F64, Format::F32, NEAREST) => to.simple(|[a]| raw(f64::read(a) as f32)),
        _ => to.complex(move |[a]| {
            if !from.is_nan(a) {
                return format.narrow(from.widen(a), round);
            }
            let payload = a << (64 - from.fraction_width()) >> (64 - format.fraction_width());
            let sign = format.sign_bit() & (a & from.sign_bit() != 0).bits();
            sign | format.infinity() | format.quiet_bit() | payload
        }),
    }
}

fn whole<A: Apply>(format: Format, round: Round, to: A) -> A::Output {
    match format {
        Format::F32 => to.simple(move |[a]| raw(to_whole(f32::read(a).into(), round) as f32)),
        Format::F64 => to.simple(move |[a]| to_whole(f64::read(a), round).bits()),
        _ => to.complex(move |[a]| {
            format.passing_nan(&[a], format.nearest(to_whole(format.widen(a), round)))
        }),
    }
}

fn fraction(format: Format, round: Round, a: u64) -> u64 {
    let (x, floor) = (format.widen(a), format.widen(a).floor());
    // Only a number just below zero has a fraction that its format cannot hold.
    let difference = match x < 0.0 && x > -0.5 {
        true => format.add(a, format.one(), round),
        false => format.nearest(x - floor),
    };
    format.passing_nan(&[a], difference - u64::from(difference == format.one()))
}

fn scale<A: Apply>(format: Format, round: Round, to: A) -> A::Output {
    match (format, round) {
        (Format::F32, NEAREST) => to.simple(|[a, b]| {
            let factor = power_of_two((b as i32).clamp(-300, 300).into());
            raw((f64::from(f32::read(a)) * factor) as f32)
        }),
        (Format::F64, NEAREST) => to.simple(|[a, b]| scale_double(f64::read(a), b as i32).bits()),
        _ => to.complex(move |[a, b]| {
            let scaled =
                format.scaled_fused([a, format.one(), a & format.sign_bit()], b as i32, round);
            format.passing_nan(&[a], scaled)
        }),
    }
}

fn extreme<A: Apply>(format: Format, greater: bool, signals: bool, to: A) -> A::Output {
    let (sign, infinity, quiet) = (format.sign_bit(), format.infinity(), format.quiet_bit());
    let is_nan = move |bits: u64| bits & (sign - 1) > infinity;
    let is_signal = move |bits: u64| signals & is_nan(bits) & (bits & quiet == 0);
    let rank = move |bits: u64| (bits & (sign - 1) ^ (bits & sign != 0).bits()) as i64;
    to.simple(move |[a, b]| match () {
        _ if is_signal(a) => a | quiet,
        _ if is_signal(b) => b | quiet,
        _ if is_nan(b) | !is_nan(a) & ((rank(a) > rank(b)) == greater) => a,
        _ => b,
    })
}

fn is_of_class<A: Apply>(format: Format, to: A) -> A::Output {
    let (sign, infinity, quiet) = (format.sign_bit(), format.infinity(), format.quiet_bit());
    to.simple(move |[a, classes]| {
        let size = a & (sign - 1);
        let from_zero =
            u64::from(size != 0) + u64::from(a & infinity != 0) + u64::from(size == infinity);
        let class = match () {
            _ if size > infinity => u64::from(a & quiet != 0),
            _ if a & sign != 0 => 5 - from_zero,
            _ => 6 + from_zero,
        };
        (classes >> class & 1).wrapping_neg()
    })
}
