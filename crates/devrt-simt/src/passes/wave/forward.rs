//! Puts a body in single form. Within a segment, what was written to the file is then read from the
//! temporary that it came from, and neighbouring words of an access move as one.

use smallvec::SmallVec;

use super::values::Values;
use crate::access::{Access, Space};
use crate::body::{Body, Flow, Kind, Op, Query, Register, Value};
use crate::operation::Operation;
use crate::wave::{Lanes, RegisterFile};

const COPY: Kind = Kind::Compute(Operation::Copy);

/// The registers of the file that hold the next one's word above their own, while a function runs.
#[derive(Default)]
pub struct Pairs {
    pub lows: Vec<usize>,
    /// The segments that only other functions lead to, and at which the words are still apart.
    pub entries: Vec<usize>,
}

pub fn forward(body: &mut Body, file: &RegisterFile, pairs: &Pairs) {
    let was_scalar = body.scalars();
    let mut low_of = vec![None; file.registers()];
    for &low in &pairs.lows {
        low_of[low..=low + 1].fill(Some(low));
    }
    let mut segments = std::mem::take(&mut body.segments);
    let mut forwarder = Forwarder {
        known: vec![None; body.registers],
        held: Vec::new(),
        values: Values::new(body, was_scalar[..file.registers()].to_vec()),
        was_scalar,
        low_of,
        pairs,
    };
    for (index, segment) in segments.iter_mut().enumerate() {
        forwarder.forget(|_| true);
        if pairs.entries.binary_search(&index).is_ok() {
            forwarder.values.instruction = segment.span.start;
            forwarder.in_all_lanes(Forwarder::join_pair);
        }
        segment.ops.iter().for_each(|op| forwarder.op(op));
        let ending = &mut segment.ending;
        forwarder.values.instruction = ending.instruction;
        for input in &mut ending.inputs {
            *input = forwarder.read(*input);
        }
        if matches!(ending.flow, Flow::Call | Flow::Return) {
            forwarder.in_all_lanes(Forwarder::split_pair);
        }
        segment.ops = std::mem::take(&mut forwarder.values.ops);
    }
    let is_scalar = forwarder.values.is_scalar;
    let temporaries = file.registers()..is_scalar.len();
    body.scalar_temporaries = (temporaries.filter(|&index| is_scalar[index]))
        .map(register)
        .collect();
    (body.segments, body.registers) = (segments, is_scalar.len());
}

fn register(index: usize) -> Register {
    Register(index as u32)
}

struct Forwarder<'b> {
    values: Values<'b>,
    pairs: &'b Pairs,
    /// By register of the file: the low one of its pair.
    low_of: Vec<Option<usize>>,
    /// These two are by the registers of the old body.
    was_scalar: Vec<bool>,
    known: Vec<Option<Value>>,
    /// The registers of the file that may be known.
    held: Vec<usize>,
}

impl Forwarder<'_> {
    /// `forgets` is told whether a register is scalar.
    fn forget(&mut self, forgets: impl Fn(bool) -> bool) {
        self.values.forget();
        for index in (self.held).extract_if(.., |index| forgets(self.was_scalar[*index])) {
            self.known[index] = None;
        }
    }

    fn learn(&mut self, index: usize, value: Value) {
        if self.known[index].replace(value).is_none() {
            self.held.push(index);
        }
    }

    fn fetch(&mut self, index: usize) -> Value {
        self.values.add(COPY, &[register(index).into()])
    }

    fn read(&mut self, value: Value) -> Value {
        let Some(index) = value.register_index() else {
            return value;
        };
        if self.known[index].is_none() {
            let low = self.low_of[index];
            let fetched = self.fetch(low.unwrap_or(index));
            if let Some(low) = low {
                let high = self.values.high(fetched);
                self.known[low + 1]
                    .is_none()
                    .then(|| self.learn(low + 1, high));
                self.known[low].is_none().then(|| self.learn(low, fetched));
            } else {
                self.learn(index, fetched);
            }
        }
        self.known[index].unwrap_or(value)
    }

    fn write(&mut self, output: Register, value: Value) {
        let Some(&low) = self.low_of.get(output.index()) else {
            self.known[output.index()] = Some(value);
            return;
        };
        let word = self.values.word(value);
        self.learn(output.index(), word);
        let Some(low) = low else {
            return self.values.push(COPY, &[word], &[output]);
        };
        let [a, b] = [low, low + 1].map(|half| self.read(register(half).into()));
        let whole = self.values.join(a, b);
        self.values.push(COPY, &[whole], &[register(low)]);
    }

    fn activate(&mut self, mask: Value) {
        self.values.push(Kind::Lanes(Lanes::Activate), &[mask], &[]);
        self.forget(|is_scalar| !is_scalar);
    }

    fn in_all_lanes(&mut self, convert: fn(&mut Self, usize)) {
        let lows = self.pairs.lows.iter().copied();
        let (scalars, vectors): (Vec<_>, Vec<_>) = lows.partition(|&low| self.was_scalar[low]);
        scalars.into_iter().for_each(|low| convert(self, low));
        if !vectors.is_empty() {
            let active = self.values.result(&Kind::Query(Query::ActiveLanes), &[]);
            let all = self.values.number(u64::MAX);
            self.activate(all);
            vectors.into_iter().for_each(|low| convert(self, low));
            self.activate(active);
        }
    }

    fn join_pair(&mut self, low: usize) {
        let [a, b] = [low, low + 1].map(|half| self.fetch(half));
        let whole = self.values.join(a, b);
        self.values.push(COPY, &[whole], &[register(low)]);
    }

    fn split_pair(&mut self, low: usize) {
        let high = self.read(register(low + 1).into());
        self.values.push(COPY, &[high], &[register(low + 1)]);
    }

    fn op(&mut self, op: &Op) {
        self.values.instruction = op.instruction;
        if let Kind::Lanes(Lanes::Read | Lanes::ReadFirst | Lanes::Gather) = op.kind
            && let Some(source) = op.inputs[0].register_index()
            && self.low_of.get(source).is_some()
        {
            return self.read_other_lanes(op, source);
        }
        let mut inputs: SmallVec<[Value; 4]> = op.inputs.iter().map(|&it| self.read(it)).collect();
        match (&op.kind, &op.outputs[..]) {
            (Kind::Lanes(Lanes::Activate), _) => self.activate(inputs[0]),
            (Kind::Lanes(Lanes::Write), &[output]) => {
                self.values.push(op.kind.clone(), &inputs, &[output]);
                self.known[output.index()] = None;
            }
            (Kind::Load(access), outputs) if let Some(paired) = paired(access) => {
                let wholes = self.temporaries(outputs.iter().step_by(2));
                self.values.push(Kind::Load(paired), &inputs, &wholes);
                for (&whole, halves) in wholes.iter().zip(outputs.chunks(2)) {
                    let high = self.values.high(whole.into());
                    self.write(halves[0], whole.into());
                    self.write(halves[1], high);
                }
            }
            (Kind::Store(access), _) if let Some(paired) = paired(access) => {
                let words =
                    SmallVec::<[Value; 8]>::from_iter(inputs.drain(access.address_inputs()..));
                inputs.extend(words.chunks(2).map(|it| self.values.join(it[0], it[1])));
                self.values.push(Kind::Store(paired), &inputs, &[]);
            }
            (Kind::Compute(_) | Kind::Query(_) | Kind::Lanes(_), &[output]) => {
                let value = self.values.result(&op.kind, &inputs);
                self.write(output, value);
            }
            (kind, outputs) => {
                let results = self.temporaries(outputs.iter());
                self.values.push(kind.clone(), &inputs, &results);
                for (&output, result) in outputs.iter().zip(results) {
                    self.write(output, result.into());
                }
            }
        }
    }

    fn temporaries<'r>(
        &mut self,
        like: impl Iterator<Item = &'r Register>,
    ) -> SmallVec<[Register; 4]> {
        like.map(|old| self.values.temporary(self.was_scalar[old.index()]))
            .collect()
    }

    /// Only the file has the inactive lanes.
    fn read_other_lanes(&mut self, op: &Op, source: usize) {
        let holder = self.low_of[source].unwrap_or(source);
        let mut inputs = vec![register(holder).into()];
        inputs.extend(op.inputs.get(1).map(|&lane| self.read(lane)));
        let mut value = self.values.add(op.kind.clone(), &inputs);
        if holder != source {
            value = self.values.high(value);
        }
        self.write(op.outputs[0], value);
    }
}

/// The same access with elements of two words. Scratch is left alone: its pairs are often not
/// aligned, and then are slow.
fn paired(access: &Access) -> Option<Access> {
    let has_pairs = access.size == 4 && access.elements.is_multiple_of(2) && access.skipped == 0;
    let overhangs = |pair: u8| u8::from(access.overhanging >> (2 * pair) & 3 != 0) << pair;
    (has_pairs && access.space != Space::Local).then(|| Access {
        size: 8,
        elements: access.elements / 2,
        overhanging: (0..4).map(overhangs).sum(),
        ..*access
    })
}
