//! Drops the ops of a body in single form whose results nothing needs.
//!
//! A commit to a vector register leaves the inactive lanes as they were. So it hides an earlier one
//! only while the same lanes are active.

use crate::access::Order;
use crate::body::{Body, Flow, Kind, Op, Segment, Value, predecessors};
use crate::wave::{Lanes, RegisterFile, RegisterSet};

/// Also skips the unused elements of a vector that is loaded, but for the first.
pub fn drop_ops(body: &mut Body, file: &RegisterFile) {
    let mut passed = RegisterSet::from_iter(0..file.registers());
    (file.unpassed.iter()).for_each(|register| passed.remove(register.index()));
    let mut walk = Walk {
        file,
        passed,
        is_needed: vec![false; body.registers],
        live: RegisterSet::default(),
        hidden: RegisterSet::default(),
    };
    let (segments, predecessors) = (&body.segments, predecessors(&body.segments));
    let mut live_on_entry = vec![RegisterSet::default(); segments.len()];
    let mut is_due = vec![true; segments.len()];
    while is_due.contains(&true) {
        for (index, segment) in segments.iter().enumerate().rev() {
            if !std::mem::take(&mut is_due[index]) {
                continue;
            }
            walk.begin(segment, &live_on_entry);
            segment.ops.iter().rev().for_each(|op| _ = walk.keeps(op));
            if std::mem::replace(&mut live_on_entry[index], walk.live) != walk.live {
                predecessors[index].iter().for_each(|&it| is_due[it] = true);
            }
        }
    }
    for segment in &mut body.segments {
        walk.begin(segment, &live_on_entry);
        segment.ops.reverse();
        segment.ops.retain_mut(|op| {
            if let Kind::Load(access) = &mut op.kind
                && access.order == Order::Plain
            {
                for (element, output) in op.outputs.iter().enumerate().skip(1) {
                    access.skipped |= u8::from(!walk.is_needed[output.index()]) << element;
                }
            }
            walk.keeps(op)
        });
        segment.ops.reverse();
    }
}

/// Goes backwards through a segment.
struct Walk<'f> {
    file: &'f RegisterFile,
    /// What a callee or a caller may read.
    passed: RegisterSet,
    /// By temporary.
    is_needed: Vec<bool>,
    /// The registers of the file that may be read from here on.
    live: RegisterSet,
    /// Those whose active lanes are written first.
    hidden: RegisterSet,
}

impl Walk<'_> {
    fn begin(&mut self, segment: &Segment, live_on_entry: &[RegisterSet]) {
        let ending = &segment.ending;
        self.hidden = RegisterSet::default();
        self.live = match ending.flow {
            Flow::Call | Flow::Return => self.passed,
            _ => RegisterSet::default(),
        };
        for &target in &ending.targets {
            self.live.add_all(&live_on_entry[target]);
        }
        self.read(&ending.inputs);
    }

    fn read(&mut self, inputs: &[Value]) {
        for index in inputs.iter().filter_map(|input| input.register_index()) {
            if index < self.file.registers() {
                self.live.insert(index);
                self.hidden.remove(index);
            } else {
                self.is_needed[index] = true;
            }
        }
    }

    fn keeps(&mut self, op: &Op) -> bool {
        let is_kept = match (&op.kind, op.outputs.first().map(|it| it.index())) {
            (Kind::Lanes(Lanes::Activate), _) => {
                self.hidden = RegisterSet::default();
                true
            }
            (Kind::Lanes(Lanes::Write), Some(output)) => self.live.contains(output),
            (_, Some(output)) if output < self.file.registers() => {
                let is_read = self.live.contains(output) && !self.hidden.contains(output);
                match output < self.file.scalars as usize {
                    true => self.live.remove(output),
                    false => self.hidden.insert(output),
                }
                is_read
            }
            (kind, Some(output)) if kind.is_pure() => self.is_needed[output],
            _ => true,
        };
        if is_kept {
            self.read(&op.inputs);
        }
        is_kept
    }
}
