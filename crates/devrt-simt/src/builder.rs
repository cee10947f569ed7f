//! Collects the ops and segments of one function.
//!
//! Values are built like expressions: each op writes a register of its own, and
//! [`Builder::assign`] then points the last op at the real destination.

use std::collections::HashMap;

use crate::body::{Body, Constant, Ending, Flow, Kind, Op, Register, Segment, Value};
use crate::operation::Operation;
use crate::program::Unsupported;
use crate::wave::RegisterFile;

pub struct Builder {
    /// What has been built. Its parameters, callees and frame are for the front end to fill in.
    pub body: Body,
    /// The index of the original instruction that ops are being added for.
    instruction: u32,
    current: usize,
    constants: HashMap<Constant, Value>,
    /// The output of the last op, until something else uses it.
    fresh: Option<Value>,
}

impl Builder {
    /// The function's own registers keep their numbers.
    pub fn new(registers: usize) -> Self {
        Self {
            body: Body {
                segments: vec![Segment::default()],
                registers,
                ..Body::default()
            },
            instruction: 0,
            current: 0,
            constants: HashMap::new(),
            fresh: None,
        }
    }

    /// For [wave code](crate::wave).
    pub fn for_wave(file: RegisterFile) -> Self {
        let mut builder = Self::new(file.registers());
        builder.body.file = Some(file);
        builder
    }

    /// In wave code: a temporary for the output of a load that acts for the whole wave.
    pub fn scalar(&mut self) -> Register {
        let register = self.temporary();
        self.body.scalar_temporaries.push(register);
        register
    }

    pub fn is_within_limits(&self) -> bool {
        self.body.registers.max(self.body.constants.len()) < Body::LIMIT
    }

    pub fn finish(mut self) -> Result<Body, Unsupported> {
        self.body.segments.shrink_to_fit();
        match self.is_within_limits() {
            true => Ok(self.body),
            false => Err(Unsupported::Size),
        }
    }

    pub fn temporary(&mut self) -> Register {
        self.body.registers += 1;
        Register(self.body.registers as u32 - 1)
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        let known = self.constants.entry(constant);
        *known.or_insert_with(|| self.body.add_constant(constant))
    }

    pub fn number(&mut self, bits: u64) -> Value {
        self.constant(Constant::Bits(bits))
    }

    pub fn compute(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        self.fetch(Kind::Compute(operation), inputs)
    }

    /// The same for an operation whose second input is a number.
    pub fn compute_with(&mut self, operation: Operation, a: Value, b: u64) -> Value {
        let b = self.number(b);
        self.compute(operation, &[a, b])
    }

    /// Adds an op that gives one value.
    pub fn fetch(&mut self, kind: Kind, inputs: &[Value]) -> Value {
        let output = self.temporary();
        self.push(kind, inputs, &[output]);
        self.fresh = Some(output.into());
        output.into()
    }

    /// Adds an op that gives no value.
    pub fn perform(&mut self, kind: Kind, inputs: &[Value]) {
        self.push(kind, inputs, &[]);
    }

    pub fn push(&mut self, kind: Kind, inputs: &[Value], outputs: &[Register]) {
        let op = Op::new(kind, inputs, outputs, self.instruction);
        self.body.segments[self.current].ops.push(op);
        self.fresh = None;
    }

    /// A value that stays when its source is assigned to.
    pub fn snapshot(&mut self, value: Value) -> Value {
        self.compute(Operation::Copy, &[value])
    }

    /// Sets a register. A `value` that has just been computed cannot be used again afterwards.
    pub fn assign(&mut self, register: Register, value: Value) {
        let is_fresh = self.fresh.take() == Some(value);
        match self.body.segments[self.current].ops.last_mut() {
            Some(last) if is_fresh => last.outputs[0] = register,
            _ => self.push(Kind::Compute(Operation::Copy), &[value], &[register]),
        }
    }

    /// Counts an original instruction as part of the current segment.
    pub fn begin_instruction(&mut self, index: u32) {
        self.instruction = index;
        self.fresh = None;
        let span = &mut self.body.segments[self.current].span;
        if span.start == span.end {
            span.start = index;
        }
        span.end = index + 1;
    }

    pub fn new_segment(&mut self) -> usize {
        self.body.segments.push(Segment {
            span: self.instruction..self.instruction,
            ..Segment::default()
        });
        self.body.segments.len() - 1
    }

    /// Ends the segment, and goes on building `next`.
    pub fn end(&mut self, mut ending: Ending, next: usize) {
        ending.instruction = self.instruction;
        let segment = &mut self.body.segments[self.current];
        segment.ending = ending;
        segment.ops.shrink_to_fit();
        self.current = next;
        self.fresh = None;
    }

    pub fn jump_and_continue_at(&mut self, next: usize) {
        self.end(Ending::new(Flow::Jump, &[], &[], &[next]), next);
    }

    /// Ends the segment with a step after which the lanes go on with the next op.
    pub fn pause_for(&mut self, flow: Flow, inputs: &[Value], outputs: &[Register]) {
        let next = self.new_segment();
        self.end(Ending::new(flow, inputs, outputs, &[next]), next);
    }

    /// Ends the segment with a step that never leads to the next op.
    pub fn depart(&mut self, flow: Flow, inputs: &[Value], targets: &[usize]) {
        let next = self.new_segment();
        self.end(Ending::new(flow, inputs, &[], targets), next);
    }
}
