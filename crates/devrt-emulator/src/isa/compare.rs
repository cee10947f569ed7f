//! Comparisons and selection.

use devrt_ptx::Type;

use super::Decoder;
use super::bits::connective;
use super::float::is_pair;
use super::format::Format;
use super::integer::{Integer, by_integer};
use crate::code::{Handler, Slot};
use crate::exec::{per_lane, vectorised};
use crate::row::Value;

/// With its operands swapped or its result negated, one of these is any comparison.
#[derive(Clone, Copy)]
enum Test {
    Equal,
    Less,
    LessOrEqual,
    LessOrGreater,
    Ordered,
}

#[derive(Clone, Copy)]
struct Comparison {
    test: Test,
    swapped: bool,
    negated: bool,
}

impl Comparison {
    fn named(name: &str, is_float: bool) -> Option<Self> {
        let (test, swapped, negated) = match (name, is_float) {
            ("eq", _) => (Test::Equal, false, false),
            ("lt", _) | ("lo", false) => (Test::Less, false, false),
            ("gt", _) | ("hi", false) => (Test::Less, true, false),
            ("ne", false) | ("neu", true) => (Test::Equal, false, true),
            ("ge" | "hs", false) | ("geu", true) => (Test::Less, false, true),
            ("le" | "ls", false) | ("leu", true) => (Test::Less, true, true),
            ("le", true) => (Test::LessOrEqual, false, false),
            ("ge", true) => (Test::LessOrEqual, true, false),
            ("gtu", true) => (Test::LessOrEqual, false, true),
            ("ltu", true) => (Test::LessOrEqual, true, true),
            ("ne", true) => (Test::LessOrGreater, false, false),
            ("equ", true) => (Test::LessOrGreater, false, true),
            ("num", true) => (Test::Ordered, false, false),
            ("nan", true) => (Test::Ordered, false, true),
            _ => return None,
        };
        Some(Self {
            test,
            swapped,
            negated,
        })
    }

    fn of_integers<T: Value + Ord>(self) -> Handler {
        match self.test {
            Test::Equal => self.handler(|a: T, b| a == b),
            _ => self.handler(|a: T, b| a < b),
        }
    }

    fn of_floats<T: Value + PartialOrd>(self) -> Handler {
        match self.test {
            Test::Equal => self.handler(|a: T, b| a == b),
            Test::Less => self.handler(|a: T, b| a < b),
            Test::LessOrEqual => self.handler(|a: T, b| a <= b),
            Test::LessOrGreater => {
                self.handler(|a: T, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne()))
            }
            Test::Ordered => self.handler(|a: T, b| a.partial_cmp(&b).is_some()),
        }
    }

    fn handler<T: Value>(
        self,
        test: impl Fn(T, T) -> bool + Copy + Send + Sync + 'static,
    ) -> Handler {
        let flip = self.negated.bits();
        vectorised(move |[a, b]| test(T::read(a), T::read(b)).bits() ^ flip)
    }
}

impl Decoder<'_> {
    pub(super) fn set_predicate(&mut self) -> Option<()> {
        let ty = self.modifiers.take_type()?;
        let registers = self.destinations(self.operands.first()?)?;
        let results = self.predicates(ty, registers.len() == 2)?;
        registers
            .into_iter()
            .zip(results)
            .rev()
            .for_each(|(register, result)| self.code.assign(register, result));
        Some(())
    }

    pub(super) fn set(&mut self) -> Option<()> {
        let (to, from) = (self.modifiers.take_type()?, self.modifiers.take_type()?);
        let results = self.predicates(from, false)?;
        let mut truth = Format::of(to).map_or(u64::MAX, Format::one);
        let mut value = results[0];
        if let [low, high] = results[..] {
            value = self.with_field(low, high, 16, 16);
            truth |= truth << 16;
        }
        let value = self
            .code
            .compute(per_lane(move |[holds]| holds & truth), &[value]);
        self.set_result(value)
    }

    /// The result for each half of a pair; for other types the result, and its opposite if wanted.
    fn predicates(&mut self, ty: Type, with_opposite: bool) -> Option<Vec<Slot>> {
        let comparison = self
            .modifiers
            .take_with(|name| Comparison::named(name, Format::of(ty).is_some()))?;
        let (connector, flushes) = (
            self.modifiers.take_any(&["and", "or", "xor"]),
            self.modifiers.take("ftz"),
        );
        let sources =
            self.sources(&[ty, ty, Type::Pred][..2 + usize::from(connector.is_some())])?;
        let mut results = vec![self.compare(comparison, ty, flushes, [sources[0], sources[1]])?];
        if is_pair(ty) {
            let halves = [sources[0], sources[1]].map(|pair| self.shifted_down(pair, 16));
            results.push(self.compare(comparison, ty, flushes, halves)?);
        } else if with_opposite {
            results.push(self.not(results[0]));
        }
        if let Some(connector) = connector {
            for result in &mut results {
                *result = self
                    .code
                    .compute(connective(connector)?, &[*result, sources[2]]);
            }
        }
        Some(results)
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        ty: Type,
        flushes: bool,
        mut inputs: [Slot; 2],
    ) -> Option<Slot> {
        fn of_integers<T: Value + Ord>(comparison: Comparison) -> Handler {
            comparison.of_integers::<T>()
        }
        if comparison.swapped {
            inputs.reverse();
        }
        let Some(format) = Format::of(ty) else {
            let int = Integer::of(ty).filter(|int| int.width >= 16)?;
            return Some(
                self.code
                    .compute(by_integer!(int, of_integers(comparison)), &inputs),
            );
        };
        inputs = inputs.map(|input| self.flushed(input, format, flushes));
        if format.width() == 16 {
            inputs = inputs.map(|input| {
                self.code
                    .compute(per_lane(move |[a]| format.widen(a).bits()), &[input])
            });
        }
        let run = if format == Format::F32 {
            comparison.of_floats::<f32>()
        } else {
            comparison.of_floats::<f64>()
        };
        Some(self.code.compute(run, &inputs))
    }

    pub(super) fn select(&mut self) -> Option<()> {
        let ty = self.modifiers.take_type()?;
        self.apply(choice(), &[ty, ty, Type::Pred])
    }

    pub(super) fn select_by_sign(&mut self) -> Option<()> {
        let (ty, tested) = (self.modifiers.take_type()?, self.modifiers.take_type()?);
        let (flushes, zero) = (self.modifiers.take("ftz"), self.code.constant(0));
        let mut inputs = self.sources(&[ty, ty, tested])?;
        inputs[2] = self.compare(
            Comparison::named("ge", tested == Type::F32)?,
            tested,
            flushes,
            [inputs[2], zero],
        )?;
        let value = self.code.compute(choice(), &inputs);
        self.set_result(value)
    }
}

fn choice() -> Handler {
    vectorised(|[a, b, predicate]| a & predicate | b & !predicate)
}
