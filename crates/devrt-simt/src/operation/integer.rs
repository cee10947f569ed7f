//! Integer arithmetic. The common widths get a function each, and the rest share general code.

use super::apply::{Apply, LaneFunction, specialise};
use super::lines::{self, monotonic};
use crate::number::{Integer, Line, Scalar};

/// Fills the bits above an integer, without a branch.
#[inline(always)]
pub fn extender(int: Integer) -> impl Fn(u64) -> u64 + Copy {
    let (mask, sign) = (int.mask(), int.sign_bit());
    move |bits| (bits & mask ^ sign).wrapping_sub(sign)
}

/// A whole number below 2^51, modulo 2^32. Unlike a cast, this vectorises.
#[inline(always)]
pub fn low_word(whole: f64) -> u32 {
    (whole + (3_u64 << 51) as f64).to_bits() as u32
}

#[inline(always)]
fn product(int: Integer, a: u64, b: u64) -> u64 {
    let unused = 64 - int.width();
    let extend = |bits: u64| match int.signed {
        true => ((bits << unused) as i64 >> unused) as u64,
        false => bits & int.mask(),
    };
    extend(a).wrapping_mul(extend(b))
}

pub fn multiply<A: Apply>(int: Integer, to: A) -> A::Output {
    specialise!(int, int => to.simple_on_lines(
        move |[a, b]| product(int(), a, b),
        move |[a, b]| lines::product(int(), a, b),
    ); U32, S32, U64)
}

pub fn multiply_add<A: Apply>(int: Integer, to: A) -> A::Output {
    specialise!(int, int => to.simple_on_lines(
        move |[a, b, c]| product(int(), a, b).wrapping_add(c),
        move |[a, b, c]| Some(lines::product(int(), a, b)?.plus(c)),
    ); U32, S32, U64)
}

pub fn multiply_high<A: Apply>(int: Integer, to: A) -> A::Output {
    let unsigned = |[a, b]: [u64; 2]| product(Integer::U32, a, b) >> 32;
    let signed = |[a, b]: [u64; 2]| product(Integer::S32, a, b) >> 32;
    let any = move |[a, b]: [u64; 2]| (int.read(a).wrapping_mul(int.read(b)) >> int.width()) as u64;
    match int {
        Integer::U32 => to.simple_on_lines(unsigned, monotonic(int, unsigned)),
        Integer::S32 => to.simple_on_lines(signed, monotonic(int, signed)),
        _ => to.complex_on_lines(any, monotonic(int, any)),
    }
}

/// `sign` is 1 for a sum and -1 for a difference.
pub fn carry<A: Apply>(int: Integer, sign: i128, to: A) -> A::Output {
    if int.width() == 32 {
        let word = move |[a, b, c]: [u64; 3]| {
            let (a, b) = (i64::from(a as u32), i64::from(b as u32) + (c & 1) as i64);
            (if sign > 0 { a + b } else { a - b }) as u64 >> 32 & 1
        };
        return to.simple_on_lines(word, lines::carry(Integer::U32, word));
    }
    let read = move |bits: u64| i128::from(bits & int.mask());
    to.complex(move |[a, b, c]| {
        ((read(a) + sign * (read(b) + i128::from(c & 1))) >> int.width()) as u64 & 1
    })
}

pub fn divide<A: Apply>(int: Integer, to: A) -> A::Output {
    let (word, any) = (word_division::<true>(int), division::<true>(int));
    match int.width() {
        32 => to.simple_on_lines(word, monotonic(int, word)),
        _ => to.complex_on_lines(any, monotonic(int, any)),
    }
}

pub fn remainder<A: Apply>(int: Integer, to: A) -> A::Output {
    let (word, any) = (word_division::<false>(int), division::<false>(int));
    match int.width() {
        32 => to.simple_on_lines(word, lines::remainder(int, word)),
        _ => to.complex_on_lines(any, lines::remainder(int, any)),
    }
}

/// A quotient of doubles is near enough to truncate exactly, and it vectorises.
fn word_division<const IS_QUOTIENT: bool>(int: Integer) -> impl LaneFunction<2> {
    let sign = int.sign_bit() as u32;
    let real = move |bits: u64| f64::from(bits as u32 ^ sign) - f64::from(sign);
    #[inline(always)]
    move |[a, b]: [u64; 2]| {
        let quotient = low_word((real(a) / real(b)).trunc());
        let remainder = (a as u32).wrapping_sub(quotient.wrapping_mul(b as u32));
        u64::from(if IS_QUOTIENT { quotient } else { remainder }) | (b as u32 == 0).bits()
    }
}

fn division<const IS_QUOTIENT: bool>(int: Integer) -> impl LaneFunction<2> {
    let extend = extender(int);
    let split = move |bits: u64| match extend(bits) {
        bits if int.signed => ((bits as i64).unsigned_abs(), (bits as i64) < 0),
        bits => (bits, false),
    };
    move |[a, b]: [u64; 2]| {
        let ((top, is_top_negative), (bottom, is_bottom_negative)) = (split(a), split(b));
        let (size, is_negative) = match IS_QUOTIENT {
            true => (
                top.checked_div(bottom),
                is_top_negative != is_bottom_negative,
            ),
            false => (top.checked_rem(bottom), is_top_negative),
        };
        size.map_or(u64::MAX, |size| {
            if is_negative {
                size.wrapping_neg()
            } else {
                size
            }
        })
    }
}

pub fn extreme<A: Apply>(int: Integer, wants_greater: bool, to: A) -> A::Output {
    specialise!(int, int => to.simple_on_lines(
        move |[a, b]| if (ranker(int())(a) > ranker(int())(b)) == wants_greater { a } else { b },
        #[inline(always)]
        move |[a, b]: [Line; 2]| Some(if b.is_less(a, int())? == wants_greater { a } else { b }),
    ))
}

pub fn extend<A: Apply>(int: Integer, to: A) -> A::Output {
    specialise!(int, int => to.simple_on_lines(move |[a]| extender(int())(a), move |[a]| a.extended(int())); U32, S32)
}

/// Gives a number that orders as the integer does.
#[inline(always)]
pub fn ranker(int: Integer) -> impl Fn(u64) -> u64 + Copy {
    let (mask, sign) = (int.mask(), int.sign_bit());
    move |bits| bits & mask ^ sign
}
