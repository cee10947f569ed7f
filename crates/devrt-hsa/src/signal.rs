//! Signals: numbers that threads change, wait for, and attach work to.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use devrt_driver::{QUERY_PATIENCE, lock};

/// A host library looks at a pending signal a few times for each operation that it queues.
const LOOKS_BEFORE_POLLING: u32 = 8;

#[derive(Clone, Copy)]
pub struct Condition {
    comparison: fn(&i64, &i64) -> bool,
    operand: i64,
}

impl Condition {
    pub const ZERO: Self = Self {
        comparison: i64::eq,
        operand: 0,
    };

    /// `kind` is an `hsa_signal_condition_t`.
    pub fn new(kind: u32, operand: i64) -> Option<Self> {
        let comparisons = [i64::eq, i64::ne, i64::lt, i64::ge];
        Some(Self {
            comparison: *comparisons.get(kind as usize)?,
            operand,
        })
    }

    fn holds(self, value: i64) -> bool {
        (self.comparison)(&value, &self.operand)
    }
}

type Reaction = Box<dyn FnOnce(i64) + Send>;

#[derive(Default)]
pub struct Signal {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    value: i64,
    /// Since the last change.
    looks: u32,
    reactions: Vec<(Condition, Reaction)>,
}

impl Signal {
    pub fn new(value: i64) -> Self {
        let signal = Self::default();
        signal.store(value);
        signal
    }

    pub fn value(&self) -> i64 {
        lock(&self.state).value
    }

    /// As [`Self::value`], for a program that may be polling for zero.
    pub fn query(&self) -> i64 {
        let mut state = lock(&self.state);
        state.looks = state.looks.saturating_add(1);
        match state.looks > LOOKS_BEFORE_POLLING {
            true => self.wait_with(state, Condition::ZERO, QUERY_PATIENCE),
            false => state.value,
        }
    }

    pub fn store(&self, value: i64) {
        self.change(|_| value);
    }

    pub fn add(&self, term: i64) {
        self.change(|value| value.wrapping_add(term));
    }

    /// Gives the last value seen.
    pub fn wait(&self, condition: Condition, most: Duration) -> i64 {
        self.wait_with(lock(&self.state), condition, most)
    }

    pub fn wait_for_zero(&self) {
        while self.wait(Condition::ZERO, Duration::MAX) != 0 {}
    }

    /// Has `react` called with the first value for which `condition` holds: at once, or by the
    /// thread that stores that value.
    pub fn once(&self, condition: Condition, react: impl FnOnce(i64) + Send + 'static) {
        let mut state = lock(&self.state);
        let value = state.value;
        if condition.holds(value) {
            drop(state);
            react(value);
        } else {
            state.reactions.push((condition, Box::new(react)));
        }
    }

    fn wait_with(&self, state: MutexGuard<State>, condition: Condition, most: Duration) -> i64 {
        let is_early = |state: &mut State| !condition.holds(state.value);
        let waited = self.changed.wait_timeout_while(state, most, is_early);
        waited.unwrap_or_else(PoisonError::into_inner).0.value
    }

    fn change(&self, new: impl FnOnce(i64) -> i64) {
        let mut state = lock(&self.state);
        let value = new(state.value);
        (state.value, state.looks) = (value, 0);
        let due = Vec::from_iter(state.reactions.extract_if(.., |(it, _)| it.holds(value)));
        drop(state);
        self.changed.notify_all();
        due.into_iter().for_each(|(_, react)| react(value));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_reaction_comes_once_with_the_first_value_that_fits() {
        let (signal, (first, seen)) = (Signal::new(3), channel());
        let (second, below_two) = (first.clone(), Condition::new(2, 2).unwrap());
        signal.once(below_two, move |value| first.send(value).unwrap());
        signal.add(-1);
        assert_eq!(seen.try_recv().ok(), None);
        signal.add(-1);
        signal.add(-1);
        signal.once(below_two, move |value| second.send(value).unwrap());
        assert_eq!(Vec::from_iter(seen.try_iter()), [1, 0]);
    }
}
