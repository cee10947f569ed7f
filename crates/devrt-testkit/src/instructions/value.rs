//! Values as test files write them, and when a result counts as equal to one.

use std::fmt;

use devrt_ptx::Type;
use half::{bf16, f16};

use crate::offload::Failure;

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Type,
    pub bits: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    /// The same bits, except that any NaN equals any other.
    Exact,
    Absolute(f64),
    /// Units in the last place.
    Ulps(u64),
}

impl Value {
    /// Keeps the low bits that the type has room for.
    pub fn new(ty: Type, bits: u64) -> Self {
        Self {
            ty,
            bits: bits & (u64::MAX >> (64 - 8 * ty.size().min(8))),
        }
    }

    /// `-1`, `0xFF`, `1.5`, `nan`, `true` or `low|high`, of type `ty` unless `:u32` follows.
    pub fn parse(text: &str, ty: Type) -> Result<Self, Failure> {
        let parsed = match text.split_once(':') {
            Some((literal, name)) => {
                Type::from_name(name).and_then(|ty| Self::literal(literal, ty))
            }
            None => Self::literal(text, ty),
        };
        parsed.ok_or_else(|| format!("`{text}` is not a value of its type"))
    }

    fn literal(text: &str, ty: Type) -> Option<Self> {
        if let Ok(truth) = text.parse::<bool>() {
            return Some(Self::new(Type::Pred, truth.into()));
        }
        let bits: i128 = match (text.strip_prefix("0x"), ty) {
            (Some(digits), _) => u64::from_str_radix(digits, 16).ok()?.into(),
            (_, Type::F16x2 | Type::Bf16x2) => {
                let half = if ty == Type::F16x2 {
                    Type::F16
                } else {
                    Type::Bf16
                };
                let (low, high) = text.split_once('|')?;
                (Self::literal(low, half)?.bits | Self::literal(high, half)?.bits << 16).into()
            }
            (_, Type::F16) => f16::from_f64(text.parse().ok()?).to_bits().into(),
            (_, Type::Bf16) => bf16::from_f64(text.parse().ok()?).to_bits().into(),
            (_, Type::F32) => text.parse::<f32>().ok()?.to_bits().into(),
            (_, Type::F64) => text.parse::<f64>().ok()?.to_bits().into(),
            _ => text.parse().ok()?,
        };
        let width = 8 * ty.size().min(8);
        (-(1 << (width - 1))..1 << width)
            .contains(&bits)
            .then(|| Self::new(ty, bits as u64))
    }

    pub fn accepts(self, bits: u64, tolerance: Tolerance) -> bool {
        let actual = Self::new(self.ty, bits);
        let (Some(wanted), Some(got)) = (self.float(), actual.float()) else {
            return self.bits == actual.bits;
        };
        if wanted.is_nan() || got.is_nan() {
            return wanted.is_nan() && got.is_nan();
        }
        match tolerance {
            Tolerance::Absolute(bound) if wanted.is_finite() => (wanted - got).abs() <= bound,
            // Neighbouring floats of one sign have neighbouring bits.
            Tolerance::Ulps(bound) if wanted.is_finite() => {
                self.bits.abs_diff(actual.bits) <= bound
            }
            _ => self.bits == actual.bits,
        }
    }

    fn float(self) -> Option<f64> {
        Some(match self.ty {
            Type::F16 => f16::from_bits(self.bits as u16).into(),
            Type::Bf16 => bf16::from_bits(self.bits as u16).into(),
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            Type::F64 => f64::from_bits(self.bits),
            _ => return None,
        })
    }
}

impl Tolerance {
    /// `1e-6` or `2ulp`
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_suffix("ulp") {
            Some(count) => count.parse().ok().map(Self::Ulps),
            None => text.parse().ok().map(Self::Absolute),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let unused = 64 - 8 * self.ty.size().min(8);
        match self.float() {
            Some(value) => write!(f, "{value:?}")?,
            None => write!(f, "{}", (self.bits << unused) as i64 >> unused)?,
        }
        write!(f, " ({:#X})", self.bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(expected: &str, actual: &str, tolerance: Tolerance) -> bool {
        let parse = |text| Value::parse(text, Type::F32).unwrap();
        parse(expected).accepts(parse(actual).bits, tolerance)
    }

    #[test]
    fn near_misses_are_not_accepted() {
        assert!(accepts("nan", "0xFFC00001", Tolerance::Exact));
        assert!(!accepts("0.0", "-0.0", Tolerance::Exact));
        assert!(!accepts("1.0", "nan", Tolerance::Absolute(f64::MAX)));
        assert!(!accepts("inf", "3.4028235e38", Tolerance::Ulps(1)));
        assert!(accepts("1.0", "1.0000001", Tolerance::Ulps(1)));
        assert!(!accepts("1.0", "1.0000002", Tolerance::Ulps(1)));
        assert!(Value::parse("256", Type::U8).is_err());
    }
}
