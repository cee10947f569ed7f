//! Chooses the pairs of the file's registers that a function is to keep whole.
//!
//! A loop that holds a pointer or a double in two words would join and split them in each turn.
//! Keeping them whole costs an op wherever one word is used alone, and at each call and return. So
//! both ways are counted, with more weight on what is in loops.

use super::forward::Pairs;
use crate::body::{Body, Ending, Flow, Kind, Segment, Value};
use crate::number::Integer;
use crate::operation::Operation;
use crate::passes::order;
use crate::wave::{Lanes, RegisterFile};

/// `body` is in single form. If there are pairs, each call gets a segment of its own to return to.
pub fn choose(body: &mut Body, file: &RegisterFile, is_kernel: bool) -> Pairs {
    let mut tally = Tally {
        body,
        gains: vec![0; file.registers()],
        sources: vec![Source::Other; body.registers],
        commits: Vec::new(),
        weight: 0,
    };
    let mut conversions = i64::from(!is_kernel);
    for (segment, weight) in body.segments.iter().zip(weights(&body.segments)) {
        tally.weight = weight;
        tally.segment(segment);
        conversions += match segment.ending.flow {
            Flow::Call => 2 * weight,
            Flow::Return => 1,
            _ => 0,
        };
    }
    let gains = tally.gains;
    let has_partner = |&low: &usize| low + 1 < gains.len() && low + 1 != file.scalars as usize;
    let mut candidates = Vec::from_iter((0..gains.len()).filter(has_partner));
    candidates.retain(|&low| gains[low] > 2 * conversions);
    candidates.sort_by_key(|&low| -gains[low]);
    let mut pairs = Pairs::default();
    for low in candidates {
        if pairs.lows.iter().all(|other| other.abs_diff(low) > 1) {
            pairs.lows.push(low);
        }
    }
    if !pairs.lows.is_empty() {
        pairs.entries = separate_returns(body);
        pairs.entries.extend((!is_kernel).then_some(0));
        pairs.entries.sort_unstable();
    }
    pairs
}

/// Gives the new segments.
fn separate_returns(body: &mut Body) -> Vec<usize> {
    let mut segments = std::mem::take(&mut body.segments);
    for index in 0..segments.len() {
        let (new, call) = (segments.len(), &mut segments[index].ending);
        if call.flow == Flow::Call {
            let (instruction, target) = (call.instruction, call.targets[0]);
            call.targets[0] = new;
            segments.push(Segment {
                ops: Vec::new(),
                ending: Ending {
                    instruction,
                    ..Ending::new(Flow::Jump, &[], &[], &[target])
                },
                span: instruction..instruction,
            });
        }
    }
    body.segments = order::arrange(segments);
    let endings = body.segments.iter().map(|segment| &segment.ending);
    let calls = endings.filter(|ending| ending.flow == Flow::Call);
    calls.map(|call| call.targets[0]).collect()
}

/// A guess at how often each segment runs. They are in order.
fn weights(segments: &[Segment]) -> Vec<i64> {
    let mut loop_ends = vec![None; segments.len()];
    for (index, segment) in segments.iter().enumerate() {
        for &header in segment.ending.targets.iter().filter(|&&it| it <= index) {
            loop_ends[header] = Some(index);
        }
    }
    let mut open = Vec::new();
    let weight = |(index, end): (usize, Option<usize>)| {
        open.extend(end);
        open.retain(|&end| end >= index);
        8_i64.pow(open.len().min(6) as u32)
    };
    loop_ends.into_iter().enumerate().map(weight).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Other,
    Constant,
    High,
    Fetch(usize),
}

struct Tally<'b> {
    body: &'b Body,
    /// By the low register of a pair: the ops that keeping it whole would save.
    gains: Vec<i64>,
    /// By temporary.
    sources: Vec<Source>,
    /// Since the active lanes last changed.
    commits: Vec<(usize, Source)>,
    weight: i64,
}

impl Tally<'_> {
    fn source(&self, value: Value) -> Source {
        (value.register_index()).map_or(Source::Constant, |index| self.sources[index])
    }

    fn gain(&mut self, low: Option<usize>, ops: i64) {
        if let Some(low) = low {
            self.gains[low] = self.gains[low].saturating_add(ops * self.weight);
        }
    }

    fn segment(&mut self, segment: &Segment) {
        use Operation::{Copy, JoinWords, ShiftRight};
        let file = self.gains.len();
        for op in &segment.ops {
            match (
                &op.kind,
                &op.inputs[..],
                op.outputs.first().map(|it| it.index()),
            ) {
                (Kind::Lanes(Lanes::Activate), ..) => self.settle_commits(),
                // One lane of one word cannot be written in a whole pair.
                (Kind::Lanes(Lanes::Write), _, Some(output)) => {
                    self.gains[output.saturating_sub(1)..=output].fill(i64::MIN);
                }
                (Kind::Compute(Copy), &[value], Some(output)) if output < file => {
                    self.commits.push((output, self.source(value)));
                    continue;
                }
                (Kind::Compute(Copy), &[Value::Register(register)], Some(output)) => {
                    self.sources[output] = Source::Fetch(register.index());
                }
                (Kind::Compute(ShiftRight(Integer::U64)), &[_, count], Some(output))
                    if self.body.bits(count) == Some(32) =>
                {
                    self.sources[output] = Source::High;
                }
                (Kind::Compute(JoinWords), &[a, b], _)
                    if let Source::Fetch(low) = self.source(a)
                        && self.source(b) == Source::Fetch(low + 1) =>
                {
                    self.gain(Some(low), 1);
                    continue;
                }
                _ => {}
            }
            op.inputs
                .iter()
                .for_each(|&it| self.use_alone(self.source(it)));
        }
        self.settle_commits();
    }

    fn use_alone(&mut self, source: Source) {
        if let Source::Fetch(high) = source {
            self.gain(high.checked_sub(1), -1);
        }
    }

    fn settle_commits(&mut self) {
        let mut commits = std::mem::take(&mut self.commits);
        commits.sort_by_key(|&(register, _)| register);
        for (index, &(register, source)) in commits.iter().enumerate() {
            let below = commits[..index].last().filter(|it| it.0 + 1 == register);
            let ops = match (below.map(|it| it.1), source) {
                (Some(_), Source::High) | (Some(Source::Constant), Source::Constant) => 1,
                (Some(Source::Fetch(low)), Source::Fetch(high)) if high == low + 1 => {
                    self.gain(Some(low), 1);
                    1
                }
                _ => {
                    self.use_alone(source);
                    -1
                }
            };
            self.gain(register.checked_sub(1), ops);
            if commits.get(index + 1).is_none_or(|it| it.0 != register + 1) {
                self.gain(Some(register), -2);
            }
        }
    }
}
