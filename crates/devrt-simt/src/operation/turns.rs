//! Angles as fractions of a turn, and the bits of 2/π that reduce a large angle to one.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use crate::number::{Format, scale_double};

/// The bits of a piece of 2/π.
const PIECE: usize = 53;
/// Those after this many count as zero.
const KNOWN_BITS: usize = 1201;
/// With enough to spare for the errors of the sum.
const WORDS: usize = 21;

/// The fraction of 2/π, with the most significant word first.
static TWO_OVER_PI: LazyLock<[u64; WORDS]> = LazyLock::new(|| {
    // Ramanujan: 2/π is the sum of (42n + 5) t(n), where t(n) = C(2n, n)³ / 2^(12n + 3).
    let (mut sum, mut term) = ([0; WORDS], [0; WORDS]);
    term[0] = 1 << 61;
    for n in 0..(WORDS as u128 * 64).div_ceil(6) {
        sum = multiply_add(term, 42 * n + 5, sum);
        term = divide(term, 512 * (n + 1).pow(3));
        term = multiply_add(term, (2 * n + 1).pow(3), [0; WORDS]);
    }
    sum[KNOWN_BITS / 64] &= !(u64::MAX >> (KNOWN_BITS % 64));
    sum[KNOWN_BITS / 64 + 1..].fill(0);
    sum
});

fn multiply_add(number: [u64; WORDS], factor: u128, mut sum: [u64; WORDS]) -> [u64; WORDS] {
    let mut carry = 0;
    for (total, word) in sum.iter_mut().zip(number).rev() {
        carry += u128::from(word) * factor + u128::from(*total);
        (*total, carry) = (carry as u64, carry >> 64);
    }
    sum
}

fn divide(number: [u64; WORDS], divisor: u128) -> [u64; WORDS] {
    let mut remainder = 0;
    number.map(|word| {
        let dividend = remainder << 64 | u128::from(word);
        remainder = dividend % divisor;
        (dividend / divisor) as u64
    })
}

/// It skips the leading bits, whose product with a large `angle` is whole turns. For the largest
/// angles it is scaled up by 2¹²⁸, so that it does not underflow.
pub fn two_over_pi(angle: u64, piece: u32) -> f64 {
    let exponent = Format::F64.exponent(angle);
    let start = piece as usize * PIECE + (exponent - 1077).max(0) as usize;
    let word = |index: usize| u128::from(*TWO_OVER_PI.get(index).unwrap_or(&0));
    let window = (word(start / 64) << 64 | word(start / 64 + 1)) << (start % 64);
    let power = if exponent >= 1968 { 128 } else { 0 } - (start + PIECE) as i32;
    // What is below the least subnormal number is cut off.
    let lost = (-1074 - power).clamp(0, PIECE as i32);
    let digits = (window >> (128 - PIECE)) as u64 >> lost;
    scale_double(digits as f64, power + lost)
}

/// Whole and half turns give exactly zero.
pub fn sin(turns: f64) -> f64 {
    if turns == 0.0 {
        return turns;
    }
    let angle = turns - turns.round();
    let mirrored = match angle.abs() > 0.25 {
        true => 0.5_f64.copysign(angle) - angle,
        false => angle,
    };
    libm::sin(mirrored * TAU)
}

pub fn cos(turns: f64) -> f64 {
    libm::sin((0.25 - (turns - turns.round()).abs()) * TAU)
}
