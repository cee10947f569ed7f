//! Computes values, and remembers enough of how they arose to put pairs of words together again.

use devrt_simt::{Comparison, Constant, Integer, Kind, Operation, Query, Test, Value};
use smallvec::SmallVec;

use super::Lowering;
use super::carry::Sum;

/// How a temporary got its value.
#[derive(Clone, Copy)]
pub enum Definition {
    /// From this register of the file.
    Read(u32),
    Pair([Value; 2]),
    /// The high word of `whole`, whose low word is also that of `low`.
    High {
        whole: Value,
        low: Value,
    },
    /// The sign of a word, in all its bits.
    Sign(Value),
    /// The mask of a predicate.
    Ballot(Value),
    /// Whether this carried or borrowed.
    Carry(Sum),
}

/// By register.
#[derive(Default)]
pub struct Definitions(Vec<Option<Definition>>);

impl Definitions {
    pub fn of(&self, value: Value) -> Option<Definition> {
        *self.0.get(value.register_index()?)?
    }

    /// Gives the value back.
    pub fn note(&mut self, value: Value, definition: Definition) -> Value {
        if let Some(index) = value.register_index() {
            self.0.resize(self.0.len().max(index + 1), None);
            self.0[index] = Some(definition);
        }
        value
    }
}

impl Lowering<'_> {
    pub(super) fn number(&mut self, bits: u64) -> Value {
        self.code.number(bits)
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Value {
        self.code.constant(constant)
    }

    pub(super) fn query(&mut self, query: Query) -> Value {
        self.code.fetch(Kind::Query(query), &[])
    }

    /// The number that a value is, if that is known here.
    pub(super) fn known(&self, value: Value) -> Option<u64> {
        self.code.body.bits(value)
    }

    pub(super) fn compute(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        let numbers = inputs.iter().map(|&input| self.known(input));
        if let Some(mut numbers) = numbers.collect::<Option<SmallVec<[u64; 4]>>>() {
            numbers.resize(4, 0);
            return self.number(operation.evaluate(std::array::from_fn(|it| numbers[it])));
        }
        match (operation, inputs) {
            (Operation::JoinWords, &[low, high]) => self.join(low, high),
            (Operation::ShiftRight(Integer::S32), &[word, count])
                if self.known(count) == Some(31) =>
            {
                let sign = self.code.compute(operation, inputs);
                self.definitions.note(sign, Definition::Sign(word))
            }
            _ => self.code.compute(operation, inputs),
        }
    }

    /// The same for an operation whose second input is a number.
    pub(super) fn compute_with(&mut self, operation: Operation, a: Value, b: u64) -> Value {
        let b = self.number(b);
        self.compute(operation, &[a, b])
    }

    pub(super) fn choose(&mut self, predicate: Value, if_true: Value, if_false: Value) -> Value {
        self.compute(Operation::Select, &[if_true, if_false, predicate])
    }

    pub(super) fn holds(&mut self, test: Test, int: Integer, a: Value, b: Value) -> Value {
        self.compute(Operation::Compare(Comparison::of(test, int)), &[a, b])
    }

    pub(super) fn equals(&mut self, int: Integer, value: Value, number: u64) -> Value {
        let equal = Comparison::of(Test::Equal, int);
        self.compute_with(Operation::Compare(equal), value, number)
    }

    pub(super) fn is_nonzero(&mut self, int: Integer, value: Value) -> Value {
        let different = Comparison::of(Test::Equal, int).negated_if(true);
        self.compute_with(Operation::Compare(different), value, 0)
    }

    /// `count` bits from bit `start`.
    pub(super) fn bits_of(&mut self, value: Value, start: u32, count: u32) -> Value {
        let shifted = match start {
            0 => value,
            _ => self.compute_with(Operation::ShiftRight(Integer::U64), value, start.into()),
        };
        self.compute_with(Operation::And, shifted, devrt_simt::low_bits(count))
    }

    /// `whole`, with `count` bits from bit `start` replaced by the lowest of `part`.
    pub(super) fn with_bits(&mut self, whole: Value, start: u32, count: u32, part: Value) -> Value {
        let shifted = self.compute_with(Operation::ShiftLeft, part, start.into());
        let field = self.number(devrt_simt::low_bits(count) << start);
        self.choose(field, shifted, whole)
    }

    /// The value that two words were split from, if they were.
    pub(super) fn whole_of(&self, low: Value, high: Value) -> Option<Value> {
        match self.definitions.of(high)? {
            Definition::High { whole, low: other } if low == whole || low == other => Some(whole),
            _ => None,
        }
    }

    fn join(&mut self, low: Value, high: Value) -> Value {
        if let Some(whole) = self.whole_of(low, high) {
            return whole;
        }
        let whole = match self.definitions.of(high) {
            Some(Definition::Sign(word)) if word == low => {
                self.code.compute(Operation::Extend(Integer::S32), &[low])
            }
            _ if self.known(high).is_some_and(|bits| bits as u32 == 0) => {
                self.code.compute(Operation::Extend(Integer::U32), &[low])
            }
            _ => self.code.compute(Operation::JoinWords, &[low, high]),
        };
        self.definitions.note(whole, Definition::Pair([low, high]))
    }

    /// The low and the high word.
    pub(super) fn split(&mut self, whole: Value) -> [Value; 2] {
        if let Some(Definition::Pair(words)) = self.definitions.of(whole) {
            return words;
        }
        [whole, self.high_word(whole, whole)]
    }

    /// `low` has the same low word as `whole`.
    pub(super) fn high_word(&mut self, whole: Value, low: Value) -> Value {
        let high = self.compute_with(Operation::ShiftRight(Integer::U64), whole, 32);
        self.definitions.note(high, Definition::High { whole, low })
    }
}
