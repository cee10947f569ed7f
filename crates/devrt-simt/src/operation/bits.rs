//! Shifts, bit fields and searches for bits.

use super::apply::{Apply, specialise};
use super::integer::extender;
use super::lines::monotonic;
use crate::number::{Integer, Scalar};

const LOW_WORD: u64 = 0xffff_ffff;
const NOT_FOUND: u64 = LOW_WORD;

/// Written so that it becomes one vector instruction.
#[inline(always)]
pub fn shift_left(bits: u64, count: u64) -> u64 {
    let count = count & LOW_WORD;
    if count < 64 { bits << count } else { 0 }
}

#[inline(always)]
fn shift_down(bits: u64, count: u64) -> u64 {
    let count = count & LOW_WORD;
    if count < 64 { bits >> count } else { 0 }
}

pub fn shift_right<A: Apply>(int: Integer, to: A) -> A::Output {
    if !int.signed {
        return specialise!(int, int => {
            let logical = move |[a, count]: [u64; 2]| shift_down(a & int().mask(), count);
            to.simple_on_lines(logical, #[inline(always)] move |lines| monotonic(int(), logical)(lines))
        }; U32, U64);
    }
    let extend = extender(int);
    let arithmetic = move |[a, count]: [u64; 2]| {
        // Logical shifts are all that AVX2 has for 64 bits.
        let a = extend(a);
        let sign = ((a as i64) < 0).bits();
        shift_down(a ^ sign, count) ^ sign
    };
    to.simple_on_lines(arithmetic, monotonic(int, arithmetic))
}

#[inline]
pub fn highest(number: i128) -> u64 {
    let position = (if number < 0 { !number } else { number }).checked_ilog2();
    position.map_or(NOT_FOUND, u64::from)
}

#[inline]
pub fn field(int: Integer, bits: u64, start: u32, length: u32) -> u64 {
    let shifted = (int.read(bits) >> start.min(64)) as u64;
    match length {
        0 => 0,
        _ => Integer::new(length.min(int.width()), int.signed).read(shifted) as u64,
    }
}

#[inline]
pub fn look_up([a, b, c]: [u64; 3], table: u64) -> u64 {
    let matches = |input: u64, wanted: u64| if wanted == 0 { !input } else { input };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |result, row| {
        result | matches(a, row & 4) & matches(b, row & 2) & matches(c, row & 1)
    })
}

pub fn nth_set(bits: u32, base: u32, n: i32) -> u64 {
    let is_set = |position: &u32| bits.unbounded_shr(*position) & 1 != 0;
    let skipped = n.unsigned_abs().saturating_sub(1) as usize;
    let found = match n {
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base.min(31)).rev().filter(is_set).nth(skipped),
    };
    found.map_or(NOT_FOUND, u64::from)
}

#[inline]
pub fn permute(low: u64, high: u64, selector: u64) -> u64 {
    let bytes = (high << 32 | low & LOW_WORD).to_le_bytes();
    let pick = |nibble: u64| {
        let byte = bytes[nibble as usize % 8];
        if nibble & 8 == 0 {
            byte
        } else {
            (byte as i8 >> 7) as u8
        }
    };
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| pick(selector >> shift))).into()
}

#[inline(always)]
pub fn pick(low: u64, high: u64, selector: u64) -> u64 {
    let bytes = high << 32 | low & LOW_WORD;
    let pick = |shift: u32| {
        let byte = match selector >> shift & 0xff {
            index @ 0..8 => bytes >> (index * 8),
            index @ 8..12 => (bytes >> (index % 4 * 16 + 15) & 1).wrapping_neg(),
            index => (index != 12).bits(),
        };
        (byte & 0xff) << shift
    };
    pick(0) | pick(8) | pick(16) | pick(24)
}
