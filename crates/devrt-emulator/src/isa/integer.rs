//! Integer arithmetic.
//!
//! The common forms have a vectorised handler each. The rest share general code on `i128`.

use devrt_ptx::Type;

use super::Decoder;
use crate::code::{Handler, Slot};
use crate::exec::{per_lane, vectorised};
use crate::row::{Value, low_bits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    pub width: u32,
    pub signed: bool,
}

/// Calls a generic function with the Rust type of an [`Integer`] of 16 bits or more.
macro_rules! by_integer {
    ($integer:expr, $function:ident($($argument:expr),*)) => {
        match ($integer.width, $integer.signed) {
            (16, false) => $function::<u16>($($argument),*),
            (16, true) => $function::<i16>($($argument),*),
            (32, false) => $function::<u32>($($argument),*),
            (32, true) => $function::<i32>($($argument),*),
            (_, false) => $function::<u64>($($argument),*),
            (_, true) => $function::<i64>($($argument),*),
        }
    };
}
pub(super) use by_integer;

impl Integer {
    pub const S32: Self = Self {
        width: 32,
        signed: true,
    };

    /// Untyped bits count as unsigned.
    pub fn of(ty: Type) -> Option<Self> {
        use Type::{B8, B16, B32, B64, S8, S16, S32, S64, U8, U16, U32, U64};
        matches!(
            ty,
            B8 | B16 | B32 | B64 | U8 | U16 | U32 | U64 | S8 | S16 | S32 | S64
        )
        .then(|| Self::bits_of(ty))
    }

    /// How the bits of any type are extended.
    pub fn bits_of(ty: Type) -> Self {
        Self {
            width: 8 * ty.size().min(8) as u32,
            signed: matches!(ty, Type::S8 | Type::S16 | Type::S32 | Type::S64),
        }
    }

    #[inline]
    pub fn read(self, bits: u64) -> i128 {
        let (unused, top) = (64 - self.width, bits << (64 - self.width));
        if self.signed {
            (top as i64 >> unused).into()
        } else {
            (top >> unused).into()
        }
    }

    #[inline]
    pub fn saturate(self, value: i128) -> u64 {
        let greatest = i128::from(low_bits(self.width - u32::from(self.signed)));
        value.clamp(if self.signed { !greatest } else { 0 }, greatest) as u64
    }

    fn high_product(self, a: u64, b: u64) -> u64 {
        (self.read(a).wrapping_mul(self.read(b)) >> self.width) as u64
    }
}

impl Decoder<'_> {
    /// The type of an arithmetic instruction.
    pub(super) fn integer_type(&mut self) -> Option<(Type, Integer)> {
        let ty = self.modifiers.take_type()?;
        Some((ty, Integer::of(ty).filter(|int| int.width >= 16)?))
    }

    /// Fills the bits above an integer.
    pub(super) fn extend(&mut self, value: Slot, int: Integer) -> Slot {
        let (mask, sign) = (
            low_bits(int.width),
            u64::from(int.signed) << (int.width - 1),
        );
        match int.width {
            64 => value,
            _ => self.code.compute(
                vectorised(move |[a]| ((a & mask) ^ sign).wrapping_sub(sign)),
                &[value],
            ),
        }
    }

    pub(super) fn add(&mut self, opcode: &str) -> Option<()> {
        let (ty, int) = self.integer_type()?;
        let run = match (opcode, self.modifiers.take("sat")) {
            ("add", false) => vectorised(|[a, b]| a.wrapping_add(b)),
            ("add", true) => per_lane(move |[a, b]| int.saturate(int.read(a) + int.read(b))),
            (_, false) => vectorised(|[a, b]| a.wrapping_sub(b)),
            (_, true) => per_lane(move |[a, b]| int.saturate(int.read(a) - int.read(b))),
        };
        self.apply(run, &[ty, ty])
    }

    /// `add`, `min` or `max` of two pairs of 16 bits.
    pub(super) fn integer_pair(&mut self, opcode: &str) -> Option<()> {
        let int = Integer {
            width: 16,
            signed: self.modifiers.take_any(&["s16x2", "u16x2"])? == "s16x2",
        };
        let least = if self.modifiers.take("relu") {
            0
        } else {
            i128::MIN
        };
        let combine = match opcode {
            "add" => i128::wrapping_add,
            "min" => i128::min,
            _ => i128::max,
        };
        let half = move |a, b| u64::from(combine(int.read(a), int.read(b)).max(least) as u16);
        self.apply(
            per_lane(move |[a, b]| half(a, b) | half(a >> 16, b >> 16) << 16),
            &[Type::B32; 2],
        )
    }

    pub(super) fn multiply(&mut self, opcode: &str) -> Option<()> {
        fn widening<T: Value>() -> Handler {
            vectorised(|[a, b, c]| {
                T::read(a)
                    .bits()
                    .wrapping_mul(T::read(b).bits())
                    .wrapping_add(c)
            })
        }
        fn high<T: Value>() -> Handler {
            let width = 8 * size_of::<T>();
            vectorised(move |[a, b, c]| {
                (T::read(a).bits().wrapping_mul(T::read(b).bits()) >> width).wrapping_add(c)
            })
        }
        let (ty, int) = self.integer_type()?;
        let run = match (
            self.modifiers.take_any(&["lo", "hi", "wide"])?,
            int.width,
            int.signed,
        ) {
            ("lo", 64, _) => widening::<u64>(),
            ("lo", ..) | ("wide", 32, false) => widening::<u32>(),
            ("wide", 32, true) => widening::<i32>(),
            ("wide", 16, false) => widening::<u16>(),
            ("wide", 16, true) => widening::<i16>(),
            ("hi", ..) if self.modifiers.take("sat") => per_lane(move |[a, b, c]| {
                int.saturate(int.read(int.high_product(a, b)) + int.read(c))
            }),
            ("hi", 32, false) => high::<u32>(),
            ("hi", 32, true) => high::<i32>(),
            ("hi", ..) => per_lane(move |[a, b, c]| int.high_product(a, b).wrapping_add(c)),
            _ => return None,
        };
        self.multiply_and_add(run, ty, opcode == "mad")
    }

    pub(super) fn multiply_24(&mut self, opcode: &str) -> Option<()> {
        let (ty, int) = self.integer_type()?;
        let shift = if self.modifiers.take_any(&["lo", "hi"])? == "hi" {
            16
        } else {
            0
        };
        let (factor, saturates) = (Integer { width: 24, ..int }, self.modifiers.take("sat"));
        let run = per_lane(move |[a, b, c]| {
            let sum = int.read(((factor.read(a) * factor.read(b)) >> shift) as u64) + int.read(c);
            if saturates {
                int.saturate(sum)
            } else {
                sum as u64
            }
        });
        self.multiply_and_add(run, ty, opcode == "mad24")
    }

    fn multiply_and_add(&mut self, run: Handler, ty: Type, has_addend: bool) -> Option<()> {
        let mut inputs = self.sources(&[ty; 3][..2 + usize::from(has_addend)])?;
        inputs.resize_with(3, || self.code.constant(0));
        let value = self.code.compute(run, &inputs);
        self.set_result(value)
    }

    /// The manual leaves division by zero open. Cards give all ones.
    pub(super) fn divide(&mut self, opcode: &str) -> Option<()> {
        let (ty, int) = self.integer_type()?;
        let is_quotient = opcode == "div";
        if int.width == 32 {
            // A quotient of doubles is near enough to truncate exactly, and it vectorises.
            let sign = u32::from(int.signed) << 31;
            let real = move |bits: u64| f64::from(bits as u32 ^ sign) - f64::from(sign);
            let run = vectorised(move |[a, b]| {
                let quotient = low_word((real(a) / real(b)).trunc());
                let remainder = (a as u32).wrapping_sub(quotient.wrapping_mul(b as u32));
                u64::from(if is_quotient { quotient } else { remainder }) | (b as u32 == 0).bits()
            });
            return self.apply(run, &[ty, ty]);
        }
        let run = per_lane(move |[a, b]| {
            let (a, b) = (int.read(a), int.read(b));
            let (top, bottom) = (a.unsigned_abs() as u64, b.unsigned_abs() as u64);
            let (size, is_negative) = match is_quotient {
                true => (top.checked_div(bottom), (a < 0) != (b < 0)),
                false => (top.checked_rem(bottom), a < 0),
            };
            size.map_or(u64::MAX, |size| {
                if is_negative {
                    size.wrapping_neg()
                } else {
                    size
                }
            })
        });
        self.apply(run, &[ty, ty])
    }

    pub(super) fn sign_or_order(&mut self, opcode: &str) -> Option<()> {
        fn extreme<T: Value + Ord>(wants_greater: bool) -> Handler {
            vectorised(move |[a, b]| {
                if (T::read(a) > T::read(b)) == wants_greater {
                    a
                } else {
                    b
                }
            })
        }
        let (ty, int) = self.integer_type()?;
        match opcode {
            "neg" => self.apply(vectorised(|[a]| a.wrapping_neg()), &[ty]),
            "abs" => self.apply(
                per_lane(move |[a]| int.read(a).unsigned_abs() as u64),
                &[ty],
            ),
            "sad" => self.apply(
                per_lane(move |[a, b, c]| c.wrapping_add(int.read(a).abs_diff(int.read(b)) as u64)),
                &[ty; 3],
            ),
            _ if self.modifiers.take("relu") => {
                let pick = if opcode == "max" {
                    i128::max
                } else {
                    i128::min
                };
                self.apply(
                    per_lane(move |[a, b]| pick(int.read(a), int.read(b)).max(0) as u64),
                    &[ty, ty],
                )
            }
            _ => self.apply(by_integer!(int, extreme(opcode == "max")), &[ty, ty]),
        }
    }

    pub(super) fn dot_product(&mut self, opcode: &str) -> Option<()> {
        let ((_, left), (_, right)) = (self.integer_type()?, self.integer_type()?);
        let (terms, first) = match opcode {
            "dp4a" => (4, 0),
            _ => (
                2,
                if self.modifiers.take_any(&["lo", "hi"])? == "hi" {
                    2
                } else {
                    0
                },
            ),
        };
        let (left, right) = (
            Integer {
                width: 32 / terms,
                ..left
            },
            Integer { width: 8, ..right },
        );
        let run = per_lane(move |[a, b, c]| {
            let term = |i| left.read(a >> (i * left.width)) * right.read(b >> (8 * (first + i)));
            c.wrapping_add((0..terms).map(term).sum::<i128>() as u64)
        });
        self.apply(run, &[Type::B32; 3])
    }

    /// `add.cc`, `addc`, `sub.cc`, `subc`, `mad.cc` and `madc`.
    pub(super) fn carry_chain(&mut self, opcode: &str) -> Option<()> {
        let (ty, int) = self.integer_type()?;
        let (a, b) = match opcode {
            "mad" | "madc" => {
                let inputs = self.sources(&[ty; 3])?;
                let product = match self.modifiers.take_any(&["lo", "hi"])? {
                    "lo" => per_lane(|[a, b]| a.wrapping_mul(b)),
                    _ => per_lane(move |[a, b]| int.high_product(a, b)),
                };
                (self.code.compute(product, &inputs[..2]), inputs[2])
            }
            _ => self
                .sources(&[ty; 2])
                .map(|inputs| (inputs[0], inputs[1]))?,
        };
        let carry = if opcode.ends_with('c') {
            self.code.carry()
        } else {
            self.code.constant(0)
        };
        let (unsigned, sign) = (
            Integer {
                signed: false,
                ..int
            },
            if opcode.starts_with("sub") { -1 } else { 1 },
        );
        let exact = move |[a, b, carry]: [u64; 3]| {
            unsigned.read(a) + sign * (unsigned.read(b) + i128::from(carry & 1))
        };
        let value = self
            .code
            .compute(per_lane(move |inputs| exact(inputs) as u64), &[a, b, carry]);
        if self.modifiers.take("cc") {
            let carry = self.code.compute(
                per_lane(move |inputs| (exact(inputs) >> int.width) as u64 & 1),
                &[a, b, carry],
            );
            self.code.assign(self.code.carry(), carry);
        }
        self.set_result(value)
    }
}

/// A whole number below 2^51, modulo 2^32. Unlike a cast, this vectorises.
#[inline(always)]
pub fn low_word(whole: f64) -> u32 {
    (whole + (3_u64 << 51) as f64).to_bits() as u32
}
