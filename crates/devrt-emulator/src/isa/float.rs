//! Floating-point arithmetic.
//!
//! `.ftz`, `.sat`, `.relu` and pairs are further ops around the plain operation. An `.approx`
//! instruction gives the correctly rounded result, which is within every bound of the manual.

use devrt_ptx::Type;
use rustc_apfloat::Round;

use super::Decoder;
use super::format::{Format, rounding};
use crate::code::{Handler, Slot};
use crate::exec::{per_lane, vectorised};
use crate::row::Value;

/// A pair of `f32` has no type of its own: it is kept in one of these.
const F32X2: Type = Type::B64;

impl Decoder<'_> {
    pub(super) fn float_arithmetic(&mut self, opcode: &str) -> Option<()> {
        let (ty, format) = self.float_type()?;
        let round = self
            .modifiers
            .take_with(rounding)
            .unwrap_or(Round::NearestTiesToEven);
        let is_rough = self.modifiers.take_any(&["approx", "full"]) == Some("approx");
        let operands = match opcode {
            "rcp" | "sqrt" => 1,
            "fma" | "mad" => 3,
            _ => 2,
        };
        self.elementwise(ty, operands, &|| match (opcode, format, round) {
            ("div", Format::F32, _) if is_rough => {
                per_lane(|[a, b]| rough_quotient(f32::read(a), f32::read(b)).bits())
            }
            ("rcp", Format::F64, _) if is_rough => per_lane(|[a]| on_upper_word(a, f64::recip)),
            (_, Format::F32, Round::NearestTiesToEven) => native!(f32, opcode),
            (_, Format::F64, Round::NearestTiesToEven) => native!(f64, opcode),
            ("add", ..) => per_lane(move |[a, b]| format.add(a, b, round)),
            ("sub", ..) => per_lane(move |[a, b]| format.add(a, b ^ format.sign_bit(), round)),
            ("mul", ..) => per_lane(move |[a, b]| format.multiply(a, b, round)),
            ("div", ..) => per_lane(move |[a, b]| format.divide(a, b, round)),
            ("rcp", ..) => per_lane(move |[a]| format.divide(format.one(), a, round)),
            ("sqrt", ..) => per_lane(move |[a]| format.square_root(a, round)),
            _ => per_lane(move |[a, b, c]| format.fused(a, b, c, round)),
        })
    }

    pub(super) fn approximation(&mut self, opcode: &str) -> Option<()> {
        let (ty, format) = self.float_type()?;
        self.modifiers.take("approx").then_some(())?;
        let function: fn(f64) -> f64 = match opcode {
            "rsqrt" => |x| x.sqrt().recip(),
            "sin" => libm::sin,
            "cos" => libm::cos,
            "lg2" => libm::log2,
            "ex2" => libm::exp2,
            _ => libm::tanh,
        };
        let is_rough = format == Format::F64 && self.modifiers.has("ftz");
        self.elementwise(ty, 1, &|| match is_rough {
            true => per_lane(move |[a]| on_upper_word(a, function)),
            false => per_lane(move |[a]| format.nearest(function(format.widen(a)))),
        })
    }

    pub(super) fn float_sign(&mut self, opcode: &str) -> Option<()> {
        let (ty, format) = self.float_type()?;
        let sign = format.sign_bit();
        match opcode {
            "abs" => self.elementwise(ty, 1, &|| vectorised(move |[a]| a & !sign)),
            "neg" => self.elementwise(ty, 1, &|| vectorised(move |[a]| a ^ sign)),
            _ => self.elementwise(ty, 2, &|| vectorised(move |[a, b]| a & sign | b & !sign)),
        }
    }

    pub(super) fn float_extreme(&mut self, opcode: &str) -> Option<()> {
        let (ty, format) = self.float_type()?;
        let (keeps_nan, wants_greater) = (self.modifiers.take("NaN"), opcode == "max");
        let by_magnitude = self.modifiers.take("xorsign") && self.modifiers.take("abs");
        let (sign, infinity, nan) = (format.sign_bit(), format.infinity(), format.nan());
        // An integer that orders as the number does, with -0 below +0.
        let rank = move |bits: u64| (bits & nan ^ (bits & sign != 0).bits()) as i64;
        let extreme = move |a: u64, b: u64| match (a & nan > infinity, b & nan > infinity) {
            (false, false) => {
                if (rank(a) > rank(b)) == wants_greater {
                    a
                } else {
                    b
                }
            }
            (false, true) if !keeps_nan => a,
            (true, false) if !keeps_nan => b,
            _ => nan,
        };
        if self.operands.len() == 4 {
            let kept = if self.modifiers.take("abs") {
                nan
            } else {
                u64::MAX
            };
            return self.elementwise(ty, 3, &|| {
                per_lane(move |[a, b, c]| extreme(extreme(a & kept, b & kept), c & kept))
            });
        }
        self.elementwise(ty, 2, &|| match by_magnitude {
            false => vectorised(move |[a, b]| extreme(a, b)),
            true => per_lane(move |[a, b]| match extreme(a & nan, b & nan) {
                size if size == nan => nan,
                size => size | (a ^ b) & sign,
            }),
        })
    }

    pub(super) fn float_class(&mut self) -> Option<()> {
        let (ty, format) = self.float_type()?;
        let infinity = format.infinity();
        let least_normal = 1 << infinity.trailing_zeros();
        let (magnitudes, with_zero) = self.modifiers.take_with(|class| match class {
            "finite" => Some((0..infinity, true)),
            "infinite" => Some((infinity..infinity + 1, false)),
            "number" => Some((0..infinity + 1, true)),
            "notanumber" => Some((infinity + 1..u64::MAX, false)),
            // The manual counts zero as normal.
            "normal" => Some((least_normal..infinity, true)),
            "subnormal" => Some((1..least_normal, false)),
            _ => None,
        })?;
        let run = per_lane(move |[a]| match format.magnitude(a) {
            0 => with_zero.bits(),
            size => magnitudes.contains(&size).bits(),
        });
        self.apply(run, &[ty])
    }

    fn float_type(&mut self) -> Option<(Type, Format)> {
        if self.modifiers.take("f32x2") {
            return Some((F32X2, Format::F32));
        }
        let ty = self.modifiers.take_type()?;
        Some((ty, Format::of(ty)?))
    }

    /// Applies an operation to one number, or to each half of a pair.
    fn elementwise(
        &mut self,
        ty: Type,
        operands: usize,
        operation: &dyn Fn() -> Handler,
    ) -> Option<()> {
        let (format, finish) = (Format::of(ty).unwrap_or(Format::F32), self.finish());
        let sources = self.sources(&[ty; 3][..operands])?;
        let element = |this: &mut Self, shift| {
            let prepare = |&source| {
                let half = this.shifted_down(source, shift);
                this.flushed(half, format, finish.flushes)
            };
            let inputs: Vec<_> = sources.iter().map(prepare).collect();
            let result = this.code.compute(operation(), &inputs);
            this.finished(result, format, finish)
        };
        let mut value = element(self, 0);
        if is_pair(ty) || ty == F32X2 {
            let high = element(self, format.width());
            value = self.with_field(value, high, format.width(), format.width());
        }
        self.set_result(value)
    }

    pub(super) fn finish(&mut self) -> Finish {
        Finish {
            flushes: self.modifiers.take("ftz"),
            saturates: self.modifiers.take("sat"),
            rectifies: self.modifiers.take("relu"),
        }
    }

    pub(super) fn finished(&mut self, value: Slot, format: Format, finish: Finish) -> Slot {
        let value = self.flushed(value, format, finish.flushes);
        let (sign, one) = (format.sign_bit(), format.one());
        let clamp = match finish {
            Finish {
                saturates: true, ..
            } => per_lane(move |[a]| {
                if a & sign != 0 || format.is_nan(a) {
                    0
                } else {
                    format.magnitude(a).min(one)
                }
            }),
            Finish {
                rectifies: true, ..
            } => per_lane(move |[a]| {
                if a & sign != 0 && !format.is_nan(a) {
                    0
                } else {
                    a
                }
            }),
            _ => return value,
        };
        self.code.compute(clamp, &[value])
    }

    pub(super) fn flushed(&mut self, value: Slot, format: Format, flushes: bool) -> Slot {
        let (exponent, sign) = (format.infinity(), format.sign_bit());
        match flushes {
            true => self.code.compute(
                vectorised(move |[a]| if a & exponent == 0 { a & sign } else { a }),
                &[value],
            ),
            false => value,
        }
    }
}

/// `.ftz`, `.sat` and `.relu`.
#[derive(Clone, Copy)]
pub struct Finish {
    pub flushes: bool,
    pub saturates: bool,
    pub rectifies: bool,
}

pub fn is_pair(ty: Type) -> bool {
    matches!(ty, Type::F16x2 | Type::Bf16x2)
}

/// The host's own arithmetic.
macro_rules! native {
    ($float:ident, $opcode:expr) => {
        match $opcode {
            "add" => vectorised(|[a, b]| ($float::read(a) + $float::read(b)).bits()),
            "sub" => vectorised(|[a, b]| ($float::read(a) - $float::read(b)).bits()),
            "mul" => vectorised(|[a, b]| ($float::read(a) * $float::read(b)).bits()),
            "div" => vectorised(|[a, b]| ($float::read(a) / $float::read(b)).bits()),
            "rcp" => vectorised(|[a]| $float::read(a).recip().bits()),
            "sqrt" => vectorised(|[a]| $float::read(a).sqrt().bits()),
            _ => vectorised(|[a, b, c]| {
                $float::read(a)
                    .mul_add($float::read(b), $float::read(c))
                    .bits()
            }),
        }
    };
}
use native;

/// `div.approx` multiplies by a reciprocal, which is zero for the largest divisors.
fn rough_quotient(a: f32, b: f32) -> f32 {
    if b.recip().is_subnormal() {
        a * 0_f32.copysign(b)
    } else {
        a / b
    }
}

/// The `.approx.ftz.f64` forms read and write only the upper 32 bits.
fn on_upper_word(bits: u64, function: fn(f64) -> f64) -> u64 {
    const UPPER: u64 = u64::MAX << 32;
    let result = function(f64::read(bits & UPPER));
    let is_nan = result.is_nan() || f64::read(bits).is_nan();
    UPPER
        & if is_nan {
            Format::F64.nan()
        } else {
            result.bits() + (1 << 31)
        }
}
