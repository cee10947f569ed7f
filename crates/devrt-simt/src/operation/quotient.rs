//! The steps before and after Newton's method that make a division correctly rounded.
//!
//! AMD's manuals give pseudocode for these steps that does not divide correctly. The limits here are
//! the ones that the authors of AMD's simulator, rocjitsu, measured on cards.

use super::apply::Apply;
use super::float::NEAREST;
use super::ieee::raw;
use crate::number::{Format, Round, Scalar, power_of_two};

/// All are exponents. Those of numbers are biased, and 0 for a subnormal one.
#[derive(Clone, Copy)]
struct Limits {
    /// Operands this far apart have a quotient near an end of the range.
    far_apart: i64,
    /// The greatest of a dividend whose remainder could be subnormal.
    tiny: i64,
    /// What scaling adds or takes away.
    step: i64,
}

#[inline(always)]
fn limits(format: Format) -> Limits {
    let (far_apart, tiny, step) = match format {
        Format::F64 => (768, 53, 128),
        _ => (96, 24, 64),
    };
    Limits {
        far_apart,
        tiny,
        step,
    }
}

#[inline(always)]
fn factor(format: Format, [value, divisor, dividend]: [u64; 3]) -> f64 {
    let limits = limits(format);
    let (top, bottom) = (format.exponent(dividend), format.exponent(divisor));
    let is_divisor = (value ^ divisor) & (format.sign_bit() | format.nan()) == 0;
    let has_tiny_reciprocal = bottom >= 2 * format.bias() - 1;
    let (is_large, is_small) = (
        top - bottom >= limits.far_apart,
        bottom - top >= limits.far_apart,
    );
    let steps = match () {
        _ if is_large => i64::from(is_divisor),
        _ if has_tiny_reciprocal => -i64::from(is_divisor | !is_small),
        _ if is_small => i64::from(!is_divisor),
        _ => i64::from((bottom == 0) | (top <= limits.tiny)),
    };
    power_of_two(steps * limits.step)
}

pub fn scale<A: Apply>(format: Format, to: A) -> A::Output {
    #[inline(always)]
    fn unless_zero(format: Format, [_, divisor, dividend]: [u64; 3], scaled: u64) -> u64 {
        match (format.magnitude(divisor) == 0) | (format.magnitude(dividend) == 0) {
            true => format.invalid(),
            false => scaled,
        }
    }
    match format {
        Format::F64 => to.simple(
            #[inline(always)]
            |inputs: [u64; 3]| {
                let scaled = f64::read(inputs[0]) * factor(Format::F64, inputs);
                unless_zero(Format::F64, inputs, scaled.bits())
            },
        ),
        _ => to.simple(
            #[inline(always)]
            |inputs: [u64; 3]| {
                let scaled = f32::read(inputs[0]) * factor(Format::F32, inputs) as f32;
                unless_zero(Format::F32, inputs, raw(scaled))
            },
        ),
    }
}

pub fn is_scaled<A: Apply>(format: Format, to: A) -> A::Output {
    let exponent = format.infinity();
    let far_apart = (limits(format).far_apart as u64) << format.fraction_width();
    to.simple(move |[a, b]| ((a & exponent).abs_diff(b & exponent) >= far_apart).bits())
}

pub fn unscale<A: Apply>(format: Format, round: Round, to: A) -> A::Output {
    #[cold]
    fn in_general(format: Format, round: Round, [a, b, c, is_scaled]: [u64; 4]) -> u64 {
        let power = match (is_scaled != 0, format.exponent(c) > format.bias()) {
            (false, _) => 0,
            (true, true) => limits(format).step,
            (true, false) => -limits(format).step,
        };
        format.passing_nan(
            &[a, b, c],
            format.scaled_fused([a, b, c], power as i32, round),
        )
    }
    match (format, round) {
        (Format::F32, NEAREST) => to.simple(|inputs| match inputs {
            [a, b, c, 0] => raw(f32::read(a).mul_add(f32::read(b), f32::read(c))),
            _ => in_general(Format::F32, NEAREST, inputs),
        }),
        (Format::F64, NEAREST) => to.simple(|inputs| match inputs {
            [a, b, c, 0] => f64::read(a).mul_add(f64::read(b), f64::read(c)).bits(),
            _ => in_general(Format::F64, NEAREST, inputs),
        }),
        _ => to.complex(move |inputs| in_general(format, round, inputs)),
    }
}

pub fn finish<A: Apply>(format: Format, round: Round, to: A) -> A::Output {
    let (sign_bit, infinity, quiet) = (format.sign_bit(), format.infinity(), format.quiet_bit());
    // A divisor whose exponent exceeds the dividend's by more than this leaves less than half a unit.
    let vanishes = match format {
        Format::F16 => i64::MAX,
        _ => (format.bias() + i64::from(format.fraction_width())) << format.fraction_width(),
    };
    let (outward_sign, is_nearest) = match round {
        Round::TowardPositive => (0, false),
        Round::TowardNegative => (sign_bit, false),
        _ => (u64::MAX, round != Round::TowardZero),
    };
    to.simple(
        #[inline(always)]
        move |[quotient, divisor, dividend]: [u64; 3]| {
            let sign = (divisor ^ dividend) & sign_bit;
            let size = |bits: u64| bits & (sign_bit - 1);
            let (top, bottom, rounds_out) = (size(dividend), size(divisor), sign == outward_sign);
            let gap = (bottom & infinity) as i64 - (top & infinity) as i64;
            match () {
                _ if top > infinity => dividend | quiet,
                _ if bottom > infinity => divisor | quiet,
                _ if (top == bottom) & ((top == 0) | (top == infinity)) => {
                    sign_bit | infinity | quiet
                }
                _ if (bottom == 0) | (top == infinity) => sign | infinity,
                _ if (top == 0) | (bottom == infinity) => sign,
                _ if gap > vanishes => sign | u64::from(rounds_out),
                _ if size(quotient) >= infinity => {
                    sign | (infinity - u64::from(!(rounds_out | is_nearest)))
                }
                _ => sign | size(quotient),
            }
        },
    )
}
