//! Remembers how the last few floats and choices were computed, so that none is computed twice and
//! a sequence of instructions can be recognised.

use devrt_simt::{Arithmetic, Ieee, Operation, Value};

use super::{Alu, Values};
use crate::lower::values::Definition;

/// Enough for several divisions that the compiler has interleaved.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Recent(Vec<Computed>);

struct Computed {
    operation: Operation,
    inputs: Values,
    value: Value,
}

impl Alu<'_, '_> {
    pub(super) fn compute(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        use Operation::{Flush, Ieee, Select, Xor};
        if !matches!(operation, Ieee(..) | Flush(_) | Select | Xor) {
            return self.wave.compute(operation, inputs);
        }
        if let Some(value) = self.find(operation, inputs) {
            return value;
        }
        let value = self.wave.compute(operation, inputs);
        if value.register_index().is_some() && !inputs.contains(&value) {
            self.wave.recent.0.push(Computed {
                operation,
                inputs: inputs.into(),
                value,
            });
        }
        value
    }

    /// The result of an operation, if it is at hand.
    pub(super) fn find(&self, operation: Operation, inputs: &[Value]) -> Option<Value> {
        use Arithmetic::{Fused, Multiply};
        let commutes = matches!(
            operation,
            Operation::Ieee(Ieee::Arithmetic(Multiply | Fused), ..)
        );
        let matches = |earlier: &[Value], swap: usize| {
            let place = |index: usize| if index < 2 { index ^ swap } else { index };
            (0..inputs.len()).all(|index| self.are_same(inputs[index], earlier[place(index)]))
        };
        let mut alike = self.at_hand().filter(|it| it.operation == operation);
        let found = alike.find(|it| matches(&it.inputs, 0) || commutes && matches(&it.inputs, 1));
        Some(found?.value)
    }

    /// The operation that gave a value, and its inputs.
    pub(super) fn origin(&self, value: Value) -> Option<(Operation, Values)> {
        let found = self.at_hand().find(|it| it.value == value)?;
        Some((found.operation, found.inputs.clone()))
    }

    fn at_hand(&self) -> impl Iterator<Item = &Computed> {
        let latest = self.wave.recent.0.iter().rev().take(REMEMBERED);
        latest.take_while(|it| self.wave.registers.is_current(it.value))
    }

    /// Each read of a pair of registers joins their words anew.
    fn are_same(&self, a: Value, b: Value) -> bool {
        match [a, b].map(|value| self.wave.definitions.of(value)) {
            [Some(Definition::Pair(ours)), Some(Definition::Pair(theirs))] => ours == theirs,
            _ => a == b,
        }
    }
}
