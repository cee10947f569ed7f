//! Comparisons and tests of a number's class, which give each lane a predicate.

use devrt_simt::{Comparison, Format, Ieee, Number, Operation, Test, Value};

use super::mode::NEAREST;
use super::{Alu, Numeric};

impl Alu<'_, '_> {
    /// `name` is what follows `v_cmp_`.
    pub(super) fn compare(&mut self, name: &str, sources: &[Value]) -> Option<Value> {
        let ((relation, ty), &[a, b]) = (name.split_once('_')?, sources) else {
            return None;
        };
        let (of, [a, b]) = match (relation, Numeric::named(ty)?) {
            ("f", _) => return Some(self.number(0)),
            ("t", _) => return Some(self.number(u64::MAX)),
            ("class", Numeric::Float(format)) => {
                return Some(self.ieee(Ieee::IsOfClass, format, &[a, b]));
            }
            (_, Numeric::Integer(int)) => (Number::Integer(int), [a, b]),
            (_, Numeric::Float(format)) => self.comparable(format, [a, b]),
        };
        let is_integer = matches!(of, Number::Integer(_));
        let (relation, negated) = match (relation, relation.strip_prefix('n')) {
            ("ne", _) => ("eq", true),
            ("u", _) => ("o", true),
            // Of the orderings, only `Less` keeps the lines of integers.
            ("le", _) if is_integer => ("gt", true),
            ("ge", _) if is_integer => ("lt", true),
            (_, Some(opposite)) => (opposite, true),
            _ => (relation, false),
        };
        let (test, a, b) = match relation {
            "eq" => (Test::Equal, a, b),
            "lt" => (Test::Less, a, b),
            "gt" => (Test::Less, b, a),
            "le" => (Test::LessOrEqual, a, b),
            "ge" => (Test::LessOrEqual, b, a),
            "lg" => (Test::LessOrGreater, a, b),
            "o" => (Test::Ordered, a, b),
            _ => return None,
        };
        Some(self.test(Comparison { test, of, negated }, a, b))
    }

    fn test(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        (self.recovered_predicate(comparison, [a, b]))
            .unwrap_or_else(|| self.compute(Operation::Compare(comparison), &[a, b]))
    }

    pub(super) fn test_floats(&mut self, test: Test, format: Format, pair: [Value; 2]) -> Value {
        let (of, [a, b]) = self.comparable(format, pair);
        let negated = false;
        self.test(Comparison { test, of, negated }, a, b)
    }

    fn comparable(&mut self, format: Format, pair: [Value; 2]) -> (Number, [Value; 2]) {
        let pair = pair.map(|value| self.input(format, value));
        let widen = Operation::Ieee(Ieee::Convert(format), Format::F32, NEAREST);
        match format {
            Format::F64 => (Number::Double, pair),
            Format::F32 => (Number::Single, pair),
            _ => (
                Number::Single,
                pair.map(|value| self.compute(widen, &[value])),
            ),
        }
    }
}
