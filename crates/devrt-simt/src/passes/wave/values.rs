//! Builds ops in single form, and leaves out those whose result is at hand.

use std::collections::HashMap;

use crate::body::{Body, Constant, Kind, Op, Query, Register, Value};
use crate::number::Integer;
use crate::operation::Operation;
use crate::passes::lasting::fold;
use crate::wave::Lanes;

/// Where a value came from, as far as later ops can make use of that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Other,
    Joined(Value, Value),
    /// The upper word of this.
    High(Value),
    /// The low word of this, extended with its sign or without.
    Extended(Value, bool),
    /// A word of copies of the sign of this word.
    Sign(Value),
    Not(Value),
    Ballot(Value),
    ActiveLanes,
}

pub struct Values<'b> {
    /// Without its segments. Its temporaries are numbered anew.
    pub body: &'b mut Body,
    /// Those of the current segment.
    pub ops: Vec<Op>,
    pub instruction: u32,
    /// By register.
    pub is_scalar: Vec<bool>,
    origins: Vec<Origin>,
    /// What has been worked out since the active lanes last changed.
    results: HashMap<Origin, Value>,
    /// The first of the ops since then.
    first_op: usize,
    /// By register: the last op to compute something with it as its first register.
    last_use: Vec<Option<usize>>,
}

impl<'b> Values<'b> {
    /// `is_scalar` covers the file.
    pub fn new(body: &'b mut Body, is_scalar: Vec<bool>) -> Self {
        Self {
            body,
            ops: Vec::new(),
            instruction: 0,
            origins: vec![Origin::Other; is_scalar.len()],
            last_use: vec![None; is_scalar.len()],
            is_scalar,
            results: HashMap::new(),
            first_op: 0,
        }
    }

    /// For the start of a segment, and for a change of the active lanes.
    pub fn forget(&mut self) {
        self.results.clear();
        self.first_op = self.ops.len();
    }

    pub fn temporary(&mut self, is_scalar: bool) -> Register {
        self.is_scalar.push(is_scalar);
        self.origins.push(Origin::Other);
        self.last_use.push(None);
        Register(self.origins.len() as u32 - 1)
    }

    pub fn number(&mut self, bits: u64) -> Value {
        self.body.add_constant(Constant::Bits(bits))
    }

    pub fn push(&mut self, kind: Kind, inputs: &[Value], outputs: &[Register]) {
        let op = Op::new(kind, inputs, outputs, self.instruction);
        self.ops.push(op);
    }

    /// Adds an op with one output, whatever is at hand.
    pub fn add(&mut self, kind: Kind, inputs: &[Value]) -> Value {
        let is_scalar = |value: Value| value.register_index().is_none_or(|it| self.is_scalar[it]);
        let output = self.temporary(kind.gives_scalar(inputs.iter().copied().all(is_scalar)));
        self.push(kind, inputs, &[output]);
        output.into()
    }

    /// The result of an op that has one output, and is no access.
    pub fn result(&mut self, kind: &Kind, inputs: &[Value]) -> Value {
        use Operation::{And, Extend, JoinWords, Not, Or, Select, ShiftRight};
        let op = Op::new(kind.clone(), inputs, &[], 0);
        if let Some(known) = fold(self.body, &op) {
            return known;
        }
        let second = inputs.get(1).and_then(|&input| self.body.bits(input));
        let origin = match (kind, inputs) {
            (Kind::Compute(JoinWords), &[low, high]) => return self.join(low, high),
            (Kind::Compute(ShiftRight(Integer::U64)), &[a, _]) if second == Some(32) => {
                Origin::High(a)
            }
            (Kind::Compute(ShiftRight(Integer::S32)), &[a, _]) if second == Some(31) => {
                Origin::Sign(self.word(a))
            }
            (&Kind::Compute(Extend(int)), &[a]) if int.width() == 32 => {
                Origin::Extended(self.word(a), int.signed)
            }
            (Kind::Lanes(Lanes::Ballot), &[predicate]) => Origin::Ballot(predicate),
            (Kind::Lanes(Lanes::OwnBit), &[mask])
                if let Origin::Ballot(predicate) = self.current_origin(mask) =>
            {
                return predicate;
            }
            (Kind::Compute(And), &[a, b]) => match [a, b].map(|it| self.current_origin(it)) {
                [Origin::Ballot(_), Origin::ActiveLanes] => return a,
                [Origin::ActiveLanes, Origin::Ballot(_)] => return b,
                [Origin::ActiveLanes, Origin::Not(others)] => return self.without(a, others),
                _ => return self.again(op),
            },
            (Kind::Compute(Or), &[a, _]) if self.body.bits(a) == Some(u64::MAX) => return a,
            (Kind::Compute(Not), &[a]) => Origin::Not(a),
            (Kind::Compute(Select), &[a, _, choice])
                if (self.body.bits(a), second) == (Some(u64::MAX), Some(0)) =>
            {
                return choice;
            }
            (Kind::Query(Query::ActiveLanes), _) => Origin::ActiveLanes,
            _ => return self.again(op),
        };
        self.once(origin, op.kind, inputs)
    }

    fn without(&mut self, mask: Value, others: Value) -> Value {
        let none = self.number(0);
        self.add(Kind::Compute(Operation::Select), &[none, mask, others])
    }

    /// Code often repeats the last thing that it did with a value, as with its frame pointer.
    fn again(&mut self, op: Op) -> Value {
        let source = op.inputs.iter().find_map(|input| input.register_index());
        if let (Kind::Compute(_), Some(source)) = (&op.kind, source) {
            if let Some(index) = self.last_use[source]
                && let last = &self.ops[index]
                && (&last.kind, &last.inputs) == (&op.kind, &op.inputs)
                && (index >= self.first_op || self.is_scalar[last.outputs[0].index()])
            {
                return last.outputs[0].into();
            }
            self.last_use[source] = Some(self.ops.len());
        }
        self.add(op.kind, &op.inputs)
    }

    fn once(&mut self, origin: Origin, kind: Kind, inputs: &[Value]) -> Value {
        if let Some(&known) = self.results.get(&origin) {
            return known;
        }
        let value = self.add(kind, inputs);
        self.results.insert(origin, value);
        let newest = self.origins.len() - 1;
        self.origins[newest] = origin;
        value
    }

    fn origin(&self, value: Value) -> Origin {
        (value.register_index()).map_or(Origin::Other, |index| self.origins[index])
    }

    /// The same, if the active lanes have not changed since.
    fn current_origin(&self, value: Value) -> Origin {
        let origin = self.origin(value);
        match self.results.get(&origin) == Some(&value) {
            true => origin,
            false => Origin::Other,
        }
    }

    /// The earliest value that has the same low word.
    pub fn word(&self, value: Value) -> Value {
        match self.origin(value) {
            Origin::Joined(word, _) | Origin::Extended(word, _) => word,
            Origin::High(whole) if let Origin::Joined(_, word) = self.origin(whole) => word,
            _ => value,
        }
    }

    pub fn high(&mut self, whole: Value) -> Value {
        let count = self.number(32);
        let shift = Kind::Compute(Operation::ShiftRight(Integer::U64));
        self.result(&shift, &[whole, count])
    }

    pub fn join(&mut self, low: Value, high: Value) -> Value {
        let (low, high) = (self.word(low), self.word(high));
        let extend = |int| Kind::Compute(Operation::Extend(int));
        match (self.origin(high), self.body.bits(low), self.body.bits(high)) {
            (_, Some(low), Some(high)) => self.number(high << 32 | u64::from(low as u32)),
            (Origin::High(whole), ..) if self.word(whole) == low => whole,
            (Origin::Sign(word), ..) if word == low => self.result(&extend(Integer::S32), &[low]),
            (.., Some(bits)) if bits as u32 == 0 => self.result(&extend(Integer::U32), &[low]),
            _ => {
                let join = Kind::Compute(Operation::JoinWords);
                self.once(Origin::Joined(low, high), join, &[low, high])
            }
        }
    }
}
