//! Takes a body out of single form. Ops read and write the file itself where they can, and the
//! other temporaries are packed into few: first the scalars, then the vectors.
//!
//! Invariant: an op with several outputs has none among its inputs.

use crate::body::{Body, Kind, Op, Register, Segment, Value};
use crate::wave::{Lanes, RegisterFile};

pub fn place(body: &mut Body, file: &RegisterFile) {
    let mut placer = Placer {
        file: file.registers(),
        is_scalar: body.scalars(),
        homes: (0..body.registers).collect(),
        written: vec![0; body.registers],
        last_read: vec![0; body.registers],
        touched: vec![0; file.registers()],
        next_write: vec![0; file.registers()],
        counts: [0; 2],
        start: 1,
    };
    for segment in &mut body.segments {
        let next_writes = placer.survey(segment);
        placer.merge_copies(segment, &next_writes);
        placer.pack(segment);
        placer.start += segment.ops.len() + 1;
    }
    let (file, [vectors, scalars]) = (placer.file, placer.counts);
    let rename = |register: &mut Register| {
        let (home, is_scalar) = (
            placer.homes[register.index()],
            placer.is_scalar[register.index()],
        );
        let follows_scalars = home >= file && !is_scalar;
        *register = Register((home + if follows_scalars { scalars } else { 0 }) as u32);
    };
    for segment in &mut body.segments {
        segment.outputs_mut().for_each(rename);
        for input in segment.inputs_mut() {
            if let Value::Register(register) = input {
                rename(register);
            }
        }
        (segment.ops).retain(|op| !op.is_copy() || op.inputs[0] != op.outputs[0].into());
    }
    body.scalar_temporaries = (file as u32..(file + scalars) as u32)
        .map(Register)
        .collect();
    body.registers = file + scalars + vectors;
}

/// Times count the ops and endings of all segments.
struct Placer {
    file: usize,
    /// These four are by register.
    is_scalar: Vec<bool>,
    homes: Vec<usize>,
    written: Vec<usize>,
    last_read: Vec<usize>,
    /// These two are by register of the file.
    touched: Vec<usize>,
    next_write: Vec<usize>,
    /// The most vectors and scalars that a segment has needed.
    counts: [usize; 2],
    /// The time of the segment's first op.
    start: usize,
}

fn inputs(op: &Op) -> impl Iterator<Item = usize> {
    op.inputs.iter().filter_map(|input| input.register_index())
}

impl Placer {
    /// Gives, for each fetch and commit, when its register of the file is next written.
    fn survey(&mut self, segment: &Segment) -> Vec<usize> {
        let end = self.start + segment.ops.len();
        for input in (segment.ending.inputs.iter()).filter_map(|input| input.register_index()) {
            self.last_read[input] = end;
        }
        let mut next_writes = vec![usize::MAX; segment.ops.len()];
        for (index, op) in segment.ops.iter().enumerate().rev() {
            let time = self.start + index;
            let mut named = op.outputs.iter().map(|it| it.index()).chain(inputs(op));
            if let Some(register) = named.find(|&it| it < self.file)
                && self.next_write[register] > time
            {
                next_writes[index] = self.next_write[register];
            }
            inputs(op).for_each(|input| self.last_read[input] = self.last_read[input].max(time));
            for output in &op.outputs {
                match self.next_write.get_mut(output.index()) {
                    Some(next) => *next = time,
                    None => self.written[output.index()] = time,
                }
            }
        }
        next_writes
    }

    /// Gives a temporary the register that it is fetched from or committed to, if that holds it
    /// for as long as it is read.
    fn merge_copies(&mut self, segment: &Segment, next_writes: &[usize]) {
        let mut activated = 0;
        for (time, (op, &next_write)) in (self.start..).zip(segment.ops.iter().zip(next_writes)) {
            if op.kind == Kind::Lanes(Lanes::Activate) {
                activated = time;
            }
            if op.is_copy()
                && let Some(from) = op.inputs[0].register_index()
            {
                let to = op.outputs[0].index();
                if from < self.file {
                    if self.last_read[to] <= next_write {
                        self.homes[to] = from;
                    }
                } else if self.homes[from] >= self.file && self.last_read[from] <= next_write {
                    let (since, is_scalar) = (self.written[from], self.is_scalar[to]);
                    let has_one_output = segment.ops[since - self.start].outputs.len() == 1;
                    if is_scalar == self.is_scalar[from]
                        && (is_scalar || activated < since)
                        && self.touched[to] < since + usize::from(has_one_output)
                    {
                        self.homes[from] = to;
                    }
                }
            }
            for register in inputs(op).chain(op.outputs.iter().map(|it| it.index())) {
                if let Some(touched) = self.touched.get_mut(self.homes[register]) {
                    *touched = time;
                }
            }
        }
    }

    /// Numbers the other temporaries of each class from the end of the file.
    fn pack(&mut self, segment: &Segment) {
        let (mut free, mut counts) = ([Vec::new(), Vec::new()], [0; 2]);
        for (time, op) in (self.start..).zip(&segment.ops) {
            let release = |placer: &mut Self, free: &mut [Vec<usize>; 2], register: usize| {
                if placer.homes[register] >= placer.file && placer.last_read[register] <= time {
                    free[usize::from(placer.is_scalar[register])].push(placer.homes[register]);
                    // An op may read it twice.
                    placer.last_read[register] = usize::MAX;
                }
            };
            if op.outputs.len() <= 1 {
                inputs(op).for_each(|input| release(self, &mut free, input));
            }
            let outputs = || op.outputs.iter().map(|it| it.index());
            for output in outputs() {
                if self.homes[output] >= self.file {
                    let class = usize::from(self.is_scalar[output]);
                    self.homes[output] = free[class].pop().unwrap_or_else(|| {
                        counts[class] += 1;
                        self.file + counts[class] - 1
                    });
                }
            }
            (inputs(op).chain(outputs())).for_each(|it| release(self, &mut free, it));
        }
        self.counts = [0, 1].map(|class| self.counts[class].max(counts[class]));
    }
}
