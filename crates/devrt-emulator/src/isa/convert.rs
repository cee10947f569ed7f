//! `cvt`.

use devrt_ptx::Type;
use rustc_apfloat::Round;

use super::Decoder;
use super::float::{Finish, is_pair};
use super::format::{Format, rounding};
use super::integer::{Integer, by_integer, low_word};
use crate::code::{Handler, Slot};
use crate::exec::{per_lane, vectorised};
use crate::row::Value;

/// The bits of an `f32` that a `tf32` lacks.
const TF32_DROPPED: u64 = (1 << 13) - 1;

impl Decoder<'_> {
    pub(super) fn convert(&mut self) -> Option<()> {
        if self.modifiers.take("tf32") {
            return self.convert_to_tf32();
        }
        let (to, from) = (self.modifiers.take_type()?, self.modifiers.take_type()?);
        let sources = self.sources(&[from; 2][..1 + usize::from(is_pair(to))])?;
        let value = match (Format::of(to), Format::of(from)) {
            _ if is_pair(from) => return None,
            (None, None) => self.between_integers(sources[0], Integer::of(from)?, Integer::of(to)?),
            (None, Some(from)) => self.float_to_integer(sources[0], from, Integer::of(to)?)?,
            (Some(to), None) => self.integer_to_float(sources[0], Integer::of(from)?, to)?,
            (Some(to), Some(from)) => self.between_floats(&sources, from, to),
        };
        self.set_result(value)
    }

    fn between_integers(&mut self, mut value: Slot, from: Integer, to: Integer) -> Slot {
        if self.modifiers.take("sat") {
            return self
                .code
                .compute(per_lane(move |[a]| to.saturate(from.read(a))), &[value]);
        }
        if to.width > from.width {
            value = self.extend(value, from);
        }
        match self.register_size(&self.operands[0]) {
            Some(size) if 8 * size > to.width.into() => self.extend(value, to),
            _ => value,
        }
    }

    fn float_to_integer(&mut self, value: Slot, from: Format, to: Integer) -> Option<Slot> {
        let is_cast = self.modifiers.has("rzi") && to == Integer::S32;
        let whole = self.modifiers.take_with(integer_rounding)?;
        let flushes = self.finish().flushes && from == Format::F32;
        let value = self.flushed(value, from, flushes);
        let for_nan = match from == Format::F64 || to.width == 64 {
            true => to.read(1 << (to.width - 1)) as u64,
            false => 0,
        };
        let cast = move |x: f64| match x.is_nan() {
            true => for_nan,
            false => (low_word(x.trunc().clamp(i32::MIN.into(), i32::MAX.into())) as i32).bits(),
        };
        let run = match from {
            Format::F32 if is_cast => vectorised(move |[a]| cast(f32::read(a).into())),
            Format::F64 if is_cast => vectorised(move |[a]| cast(f64::read(a))),
            _ => per_lane(move |[a]| match whole(from.widen(a)) {
                x if x.is_nan() => for_nan,
                x if x < 0.0 => to.saturate((x as i64).into()),
                x => to.saturate((x as u64).into()),
            }),
        };
        Some(self.code.compute(run, &[value]))
    }

    fn integer_to_float(&mut self, value: Slot, from: Integer, to: Format) -> Option<Slot> {
        fn single<T: Value>(signed: bool) -> Handler {
            per_lane(move |[a]| {
                if signed {
                    T::read(a).bits() as i64 as f32
                } else {
                    T::read(a).bits() as f32
                }
                .bits()
            })
        }
        fn double<T: Value>(signed: bool) -> Handler {
            per_lane(move |[a]| {
                if signed {
                    T::read(a).bits() as i64 as f64
                } else {
                    T::read(a).bits() as f64
                }
                .bits()
            })
        }
        let round = self.modifiers.take_with(rounding)?;
        let is_native = round == Round::NearestTiesToEven && from.width >= 16;
        let run = match to {
            Format::F32 if is_native && from == Integer::S32 => {
                vectorised(|[a]| (a as i32 as f32).bits())
            }
            Format::F64 if from == Integer::S32 => vectorised(|[a]| f64::from(a as i32).bits()),
            Format::F32 if is_native => by_integer!(from, single(from.signed)),
            Format::F64 if is_native => by_integer!(from, double(from.signed)),
            _ => per_lane(move |[a]| to.of_integer(from.read(a), round)),
        };
        let (value, finish) = (self.code.compute(run, &[value]), self.finish());
        Some(self.finished(value, to, finish))
    }

    /// Of two sources, the first goes in the upper half.
    fn between_floats(&mut self, sources: &[Slot], from: Format, to: Format) -> Slot {
        let round = self
            .modifiers
            .take_with(rounding)
            .unwrap_or(Round::NearestTiesToEven);
        let whole = self.modifiers.take_with(integer_rounding);
        let (finish, stays_finite) = (self.finish(), self.modifiers.take("satfinite"));
        let convert = |&source| {
            let run = match (from, to, whole) {
                (Format::F32, Format::F64, None) => {
                    vectorised(|[a]| f64::from(f32::read(a)).bits())
                }
                (Format::F64, Format::F32, None) if round == Round::NearestTiesToEven => {
                    vectorised(|[a]| (f64::read(a) as f32).bits())
                }
                _ => per_lane(move |[a]| {
                    let x = from.widen(a);
                    let bits = to.narrow(whole.map_or(x, |whole| whole(x)), round);
                    bits - u64::from(stays_finite && to.magnitude(bits) == to.infinity())
                }),
            };
            // Here `.ftz` concerns single precision alone.
            let source = self.flushed(source, from, finish.flushes && from == Format::F32);
            let value = self.code.compute(run, &[source]);
            self.finished(
                value,
                to,
                Finish {
                    flushes: finish.flushes && to == Format::F32,
                    ..finish
                },
            )
        };
        match sources.iter().map(convert).collect::<Vec<_>>()[..] {
            [high, low] => self.with_field(low, high, 16, 16),
            ref single => single[0],
        }
    }

    fn convert_to_tf32(&mut self) -> Option<()> {
        self.modifiers.take("f32").then_some(())?;
        let increment: fn(u64) -> u64 = match self.modifiers.take_any(&["rna", "rn", "rz"])? {
            "rna" => |_| TF32_DROPPED / 2 + 1,
            "rn" => |bits| TF32_DROPPED / 2 + (bits >> TF32_DROPPED.count_ones() & 1),
            _ => |_| 0,
        };
        let run = per_lane(move |[a]| match Format::F32.is_nan(a) {
            true => Format::F32.nan() & !TF32_DROPPED,
            false => a.wrapping_add(increment(a)) & !TF32_DROPPED,
        });
        self.apply(run, &[Type::F32])
    }
}

fn integer_rounding(word: &str) -> Option<fn(f64) -> f64> {
    match word {
        "rni" => Some(f64::round_ties_even),
        "rzi" => Some(f64::trunc),
        "rmi" => Some(f64::floor),
        "rpi" => Some(f64::ceil),
        _ => None,
    }
}
