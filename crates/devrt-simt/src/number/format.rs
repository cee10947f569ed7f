//! The four floating-point formats, with arithmetic in any rounding mode, on their bits.
//!
//! This is the slow and general way. `f32` and `f64` rounded to nearest use the host's arithmetic.

use half::{bf16, f16};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::scalar::{Scalar, low_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F16,
    Bf16,
    F32,
    F64,
}

/// Evaluates to the bits of a result, with `$float` as the soft-float type of a format.
macro_rules! soft {
    ($format:expr, $float:ident => $result:expr) => {{
        let bits = match $format {
            Format::F16 => {
                type $float = Half;
                $result.value.to_bits()
            }
            Format::Bf16 => {
                type $float = BFloat;
                $result.value.to_bits()
            }
            Format::F32 => {
                type $float = Single;
                $result.value.to_bits()
            }
            Format::F64 => {
                type $float = Double;
                $result.value.to_bits()
            }
        };
        $format.canonical(bits as u64)
    }};
}

fn read<F: Float>(bits: u64) -> F {
    F::from_bits((bits & low_bits(F::BITS as u32)).into())
}

impl Format {
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    #[inline]
    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// Also the mask of the exponent.
    #[inline]
    pub fn infinity(self) -> u64 {
        match self {
            Self::F16 => 0x7c00,
            Self::Bf16 => 0x7f80,
            Self::F32 => 0x7f80_0000,
            Self::F64 => f64::INFINITY.to_bits(),
        }
    }

    #[inline]
    pub fn one(self) -> u64 {
        self.infinity() & self.infinity() >> 1
    }

    #[inline]
    pub fn nan(self) -> u64 {
        self.sign_bit() - 1
    }

    #[inline]
    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign_bit() - 1)
    }

    #[inline]
    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    #[inline]
    pub fn fraction_width(self) -> u32 {
        self.infinity().trailing_zeros()
    }

    /// As it is stored, with its bias.
    #[inline]
    pub fn exponent(self, bits: u64) -> i64 {
        ((bits & self.infinity()) >> self.fraction_width()) as i64
    }

    #[inline]
    pub fn bias(self) -> i64 {
        self.exponent(self.one())
    }

    /// The bit that a signalling NaN lacks.
    #[inline]
    pub fn quiet_bit(self) -> u64 {
        1 << (self.fraction_width() - 1)
    }

    /// The negative quiet NaN.
    #[inline]
    pub fn invalid(self) -> u64 {
        self.sign_bit() | self.infinity() | self.quiet_bit()
    }

    /// In the place of a `result` that is a NaN, gives the first NaN of `inputs`, made quiet.
    #[inline]
    pub fn passing_nan(self, inputs: &[u64], result: u64) -> u64 {
        if !self.is_nan(result) {
            return result;
        }
        let first = inputs.iter().find(|&&input| self.is_nan(input));
        first.map_or(self.invalid(), |nan| {
            nan & low_bits(self.width()) | self.quiet_bit()
        })
    }

    /// Only double precision keeps the payload of a NaN.
    fn canonical(self, bits: u64) -> u64 {
        if self != Self::F64 && self.is_nan(bits) {
            self.nan()
        } else {
            bits
        }
    }

    /// Makes a subnormal number a zero of the same sign.
    #[inline]
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 {
            bits & self.sign_bit()
        } else {
            bits
        }
    }

    #[inline]
    pub fn widen(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::read(bits).into(),
            Self::F64 => f64::read(bits),
        }
    }

    #[inline]
    pub fn narrow(self, value: f64, round: Round) -> u64 {
        match (self, round) {
            (Self::F64, _) => value.bits(),
            (Self::F32, Round::NearestTiesToEven) => (value as f32).bits(),
            _ => self.narrow_softly(value, round),
        }
    }

    fn narrow_softly(self, value: f64, round: Round) -> u64 {
        soft!(self, F => FloatConvert::<F>::convert_r(read::<Double>(value.bits()), round, &mut false))
    }

    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        self.narrow(value, Round::NearestTiesToEven)
    }

    pub fn of_integer(self, value: i128, round: Round) -> u64 {
        soft!(self, F => F::from_i128_r(value, round))
    }

    pub fn add(self, a: u64, b: u64, round: Round) -> u64 {
        soft!(self, F => read::<F>(a).add_r(read(b), round))
    }

    pub fn multiply(self, a: u64, b: u64, round: Round) -> u64 {
        soft!(self, F => read::<F>(a).mul_r(read(b), round))
    }

    pub fn fused(self, a: u64, b: u64, c: u64, round: Round) -> u64 {
        let quick =
            (self == Self::F32).then(|| quick_fused([a, b, c].map(|bits| self.widen(bits)), round));
        quick
            .flatten()
            .unwrap_or_else(|| soft!(self, F => read::<F>(a).mul_add_r(read(b), read(c), round)))
    }

    /// `(a * b + c) * 2^power`, rounded once.
    pub fn scaled_fused(self, inputs: [u64; 3], power: i32, round: Round) -> u64 {
        let [a, b, c]: [Quad; 3] = inputs.map(|bits| {
            read::<Double>(self.widen(bits).bits())
                .convert(&mut false)
                .value
        });
        // Rounding to odd in a far wider format loses nothing that the last rounding needs.
        let cut = a.mul_add_r(b, c, Round::TowardZero);
        let sum = match cut.status.contains(Status::INEXACT) {
            true => Quad::from_bits(cut.value.to_bits() | 1),
            false => a.mul_add_r(b, c, round).value,
        };
        let scaled = sum.scalbn(power.clamp(-5000, 5000));
        soft!(self, F => FloatConvert::<F>::convert_r(scaled, round, &mut false))
    }

    pub fn divide(self, a: u64, b: u64, round: Round) -> u64 {
        soft!(self, F => read::<F>(a).div_r(read(b), round))
    }

    /// Takes the nearest root, and steps to its neighbour if its square is on the wrong side.
    pub fn square_root(self, a: u64, round: Round) -> u64 {
        let square = self.widen(a);
        let bits = self.nearest(square.sqrt());
        // Scaled so that the difference cannot underflow.
        let scale = if square < 1.0 { 2_f64.powi(200) } else { 1.0 };
        let root = self.widen(bits) * scale;
        let excess = root.mul_add(root, -square * scale * scale);
        match round {
            Round::TowardPositive if excess < 0.0 => bits + 1,
            Round::TowardNegative | Round::TowardZero if excess > 0.0 => bits - 1,
            _ => bits,
        }
    }
}

/// `power` is that of a normal double.
#[inline(always)]
pub fn power_of_two(power: i64) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}

/// C's `ldexp`, without a branch. A step down stops 53 bits short, so that only the last rounds.
#[inline(always)]
pub fn scale_double(mut x: f64, power: i32) -> f64 {
    let mut power = i64::from(power);
    for _ in 0..2 {
        let step = match power {
            1024.. => 1023,
            ..-1022 => -1022 + 53,
            _ => 0,
        };
        (x, power) = (x * power_of_two(step), power - step);
    }
    x * power_of_two(power.clamp(-1022, 1023))
}

/// A single-precision `fma` with directed rounding, which `expf` uses, for the ordinary cases.
/// The product is exact as a double, and Knuth's two-sum gives what the addition lost.
fn quick_fused([a, b, c]: [f64; 3], round: Round) -> Option<u64> {
    let (product, sum) = (a * b, a * b + c);
    let lost = (product - (sum - (sum - product))) + (c - (sum - product));
    let nearest = Some(sum as f32).filter(|nearest| nearest.is_normal())?;
    let excess = (f64::from(nearest) - sum) - lost;
    let goes_up = match round {
        Round::TowardPositive => true,
        Round::TowardNegative => false,
        Round::TowardZero => nearest < 0.0,
        _ => return None,
    };
    Some(match goes_up {
        true if excess < 0.0 => nearest.next_up().bits(),
        false if excess > 0.0 => nearest.next_down().bits(),
        _ => nearest.bits(),
    })
}
