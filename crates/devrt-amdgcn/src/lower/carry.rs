//! Sums with carries. The two that make up a sum of 64 bits become one op, which keeps an address
//! or a counter a line.

use devrt_simt::{Integer, Operation, Test, Value};

use super::Lowering;
use super::values::Definition;

/// A sum or difference of two words, with no carry in.
#[derive(Clone, Copy)]
pub struct Sum {
    terms: [Value; 2],
    subtracts: bool,
    result: Value,
}

impl Lowering<'_> {
    /// Gives the word `a + b + carry` or `a - b - carry`, and its own carry. Carries are predicates.
    pub(super) fn add_with_carry(
        &mut self,
        a: Value,
        b: Value,
        carry: Option<Value>,
        subtracts: bool,
    ) -> (Value, Value) {
        let Some(carry) = carry else {
            let (result, carry) = self.sum(Integer::U32, [a, b], subtracts);
            let sum = Sum {
                terms: [a, b],
                subtracts,
                result,
            };
            return (result, self.definitions.note(carry, Definition::Carry(sum)));
        };
        if let Some(Definition::Carry(low)) = self.definitions.of(carry)
            && low.subtracts == subtracts
        {
            return self.high_sum(low, [a, b]);
        }
        // A predicate that is true is -1.
        let (combine, undo, detect) = match subtracts {
            false => (
                Operation::Add,
                Operation::Subtract,
                Operation::Carry(Integer::U32),
            ),
            true => (
                Operation::Subtract,
                Operation::Add,
                Operation::Borrow(Integer::U32),
            ),
        };
        let plain = self.compute(combine, &[a, b]);
        let (bit, zero) = (self.compute(detect, &[a, b, carry]), self.number(0));
        (
            self.compute(undo, &[plain, carry]),
            self.compute(Operation::Subtract, &[zero, bit]),
        )
    }

    fn sum(&mut self, int: Integer, [a, b]: [Value; 2], subtracts: bool) -> (Value, Value) {
        if subtracts {
            let difference = self.compute(Operation::Subtract, &[a, b]);
            return (difference, self.holds(Test::Less, int, a, b));
        }
        let sum = self.compute(Operation::Add, &[a, b]);
        (sum, self.holds(Test::Less, int, sum, a))
    }

    fn high_sum(&mut self, low: Sum, mut highs: [Value; 2]) -> (Value, Value) {
        let fit = |[a, b]: [Value; 2]| {
            u8::from(self.belong_together(low.terms[0], a))
                + u8::from(self.belong_together(low.terms[1], b))
        };
        if !low.subtracts && fit([highs[1], highs[0]]) > fit(highs) {
            highs.reverse();
        }
        let terms =
            [0, 1].map(|it| self.compute(Operation::JoinWords, &[low.terms[it], highs[it]]));
        let (whole, carry) = self.sum(Integer::U64, terms, low.subtracts);
        (self.high_word(whole, low.result), carry)
    }

    /// Whether two words are likely to be one number, so that joining them costs nothing.
    fn belong_together(&self, low: Value, high: Value) -> bool {
        match (self.definitions.of(low), self.definitions.of(high)) {
            (Some(Definition::Read(first)), Some(Definition::Read(next))) => next == first + 1,
            (_, Some(Definition::Sign(word))) => word == low,
            _ => {
                self.whole_of(low, high).is_some()
                    || self.known(low).and(self.known(high)).is_some()
            }
        }
    }
}
