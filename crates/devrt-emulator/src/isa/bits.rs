//! Logic, shifts, bit fields and searches for bits.

use devrt_ptx::Type::{self, U32};

use super::Decoder;
use super::integer::{Integer, by_integer};
use crate::code::Handler;
use crate::exec::{per_lane, vectorised};
use crate::row::{Value, low_bits};

const NOT_FOUND: u64 = 0xffff_ffff;

impl Decoder<'_> {
    pub(super) fn logic(&mut self, opcode: &str) -> Option<()> {
        let ty = self.modifiers.take_type()?;
        let mask = low_bits(Integer::bits_of(ty).width);
        match opcode {
            "not" => self.apply(vectorised(|[a]| !a), &[ty]),
            "cnot" => self.apply(per_lane(move |[a]| (a & mask == 0).into()), &[ty]),
            "lop3" => self.apply(
                per_lane(|[a, b, c, table]| look_up([a, b, c], table)),
                &[ty; 4],
            ),
            _ => self.apply(connective(opcode)?, &[ty, ty]),
        }
    }

    pub(super) fn shift(&mut self, opcode: &str) -> Option<()> {
        fn right<T: Value>(signed: bool) -> Handler {
            vectorised(move |[a, count]| {
                // Logical shifts are all that AVX2 has for 64 bits.
                let a = T::read(a).bits();
                let sign = (signed && (a as i64) < 0).bits();
                shift_right(a ^ sign, count) ^ sign
            })
        }
        let (ty, int) = self.integer_type()?;
        let run = match opcode {
            "shl" => vectorised(|[a, count]| {
                if count & NOT_FOUND < 64 {
                    a << (count & 63)
                } else {
                    0
                }
            }),
            _ => by_integer!(int, right(int.signed)),
        };
        self.apply(run, &[ty, U32])
    }

    pub(super) fn funnel_shift(&mut self) -> Option<()> {
        self.modifiers.take("b32").then_some(())?;
        let is_left = self.modifiers.take_any(&["l", "r"])? == "l";
        let mask = self.count_mask()?;
        let run = vectorised(move |[low, high, count]| {
            let count = (count & mask).min(32);
            (high << 32 | low & NOT_FOUND) >> if is_left { 32 - count } else { count }
        });
        self.apply(run, &[U32; 3])
    }

    /// The bits of a count that `.wrap` or `.clamp` looks at.
    fn count_mask(&mut self) -> Option<u64> {
        Some(if self.modifiers.take_any(&["wrap", "clamp"])? == "wrap" {
            31
        } else {
            u32::MAX.into()
        })
    }

    pub(super) fn bit_search(&mut self, opcode: &str) -> Option<()> {
        let (ty, int) = self.integer_type()?;
        let (mask, unused) = (low_bits(int.width), 64 - int.width);
        let run = match opcode {
            "popc" => per_lane(move |[a]| (a & mask).count_ones().into()),
            "clz" => per_lane(move |[a]| ((a & mask).leading_zeros() - unused).into()),
            "brev" => per_lane(move |[a]| a.reverse_bits() >> unused),
            "fns" => {
                return self.apply(
                    per_lane(|[a, base, n]| nth_set(a as u32, base as u32, n as i32)),
                    &[U32; 3],
                );
            }
            _ => {
                let as_shift = self.modifiers.take("shiftamt");
                per_lane(move |[a]| {
                    let a = int.read(a);
                    let position = (if a < 0 { !a } else { a }).checked_ilog2();
                    position.map_or(NOT_FOUND, |at| {
                        if as_shift { int.width - 1 - at } else { at }.into()
                    })
                })
            }
        };
        self.apply(run, &[ty])
    }

    pub(super) fn bit_field(&mut self, opcode: &str) -> Option<()> {
        let (ty, int) = self.integer_type()?;
        let byte = |operand: u64| operand as u32 & 0xff;
        match opcode {
            "bfe" => {
                let run = per_lane(move |[a, start, length]| {
                    lowest(
                        (int.read(a) >> byte(start).min(64)) as u64,
                        byte(length),
                        int,
                    )
                });
                self.apply(run, &[ty, U32, U32])
            }
            "bfi" => {
                let run = per_lane(move |[part, whole, start, length]| {
                    let field = low_bits(byte(length)).unbounded_shl(byte(start));
                    whole & !field | part.unbounded_shl(byte(start)) & field
                });
                self.apply(run, &[ty, ty, U32, U32])
            }
            "bmsk" => {
                let mask = self.count_mask()?;
                self.apply(
                    per_lane(move |[start, length]| {
                        low_bits((length & mask) as u32).unbounded_shl((start & mask) as u32)
                    }),
                    &[U32; 2],
                )
            }
            _ => {
                let mask = self.count_mask()?;
                self.apply(
                    per_lane(move |[a, length]| lowest(a, (length & mask) as u32, int)),
                    &[ty, U32],
                )
            }
        }
    }

    pub(super) fn permute(&mut self) -> Option<()> {
        self.modifiers.take("b32").then_some(())?;
        // Each mode is a short way to write one of four selectors.
        let selectors: Option<[u64; 4]> = self.modifiers.take_with(|mode| match mode {
            "f4e" => Some([0x3210, 0x4321, 0x5432, 0x6543]),
            "b4e" => Some([0x5670, 0x6701, 0x7012, 0x0123]),
            "rc8" => Some([0x0000, 0x1111, 0x2222, 0x3333]),
            "ecl" => Some([0x3210, 0x3211, 0x3222, 0x3333]),
            "ecr" => Some([0x0000, 0x1110, 0x2210, 0x3210]),
            "rc16" => Some([0x1010, 0x3232, 0x1010, 0x3232]),
            _ => None,
        });
        let run = per_lane(move |[a, b, c]| {
            let bytes = (b << 32 | a & NOT_FOUND).to_le_bytes();
            let selector = selectors.map_or(c, |selectors| selectors[c as usize % 4]);
            let pick = |nibble: u64| {
                let byte = bytes[nibble as usize % 8];
                if nibble & 8 == 0 {
                    byte
                } else {
                    (byte as i8 >> 7) as u8
                }
            };
            u32::from_le_bytes([0, 4, 8, 12].map(|shift| pick(selector >> shift))).into()
        });
        self.apply(run, &[Type::B32; 3])
    }
}

/// `and`, `or` or `xor`, of bits or of predicates.
pub fn connective(name: &str) -> Option<Handler> {
    match name {
        "and" => Some(vectorised(|[a, b]| a & b)),
        "or" => Some(vectorised(|[a, b]| a | b)),
        "xor" => Some(vectorised(|[a, b]| a ^ b)),
        _ => None,
    }
}

#[inline(always)]
fn shift_right(bits: u64, count: u64) -> u64 {
    if count & NOT_FOUND < 64 {
        bits >> (count & 63)
    } else {
        0
    }
}

/// The lowest `length` bits, extended as `int` is.
fn lowest(bits: u64, length: u32, int: Integer) -> u64 {
    match length {
        0 => 0,
        _ => Integer {
            width: length.min(int.width),
            ..int
        }
        .read(bits) as u64,
    }
}

/// Applies a truth table of three inputs to each bit.
fn look_up([a, b, c]: [u64; 3], table: u64) -> u64 {
    let matches = |input: u64, wanted: u64| if wanted == 0 { !input } else { input };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |result, row| {
        result | matches(a, row & 4) & matches(b, row & 2) & matches(c, row & 1)
    })
}

/// The position of the `n`th set bit from `base` on, or backwards if `n` is negative.
fn nth_set(bits: u32, base: u32, n: i32) -> u64 {
    let is_set = |position: &u32| bits.unbounded_shr(*position) & 1 != 0;
    let skipped = n.unsigned_abs().saturating_sub(1) as usize;
    let found = match n {
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base.min(31)).rev().filter(is_set).nth(skipped),
    };
    found.map_or(NOT_FOUND, u64::from)
}
