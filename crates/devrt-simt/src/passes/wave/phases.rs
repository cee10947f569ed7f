//! Sorts the ops of each segment into few *phases*: stretches that act for the whole wave, and
//! stretches that act lane by lane. Compilers mix the two, and each change costs an engine time.

use crate::body::{Body, Kind, Op, Value};
use crate::wave::RegisterFile;

/// `body` is in single form.
pub fn sort(body: &mut Body, file: &RegisterFile) {
    let is_scalar = body.scalars();
    let mut sorter = Sorter {
        file: file.registers(),
        written: vec![0; body.registers],
        read: vec![0; file.registers()],
        fetched: vec![None; body.registers],
        floor: 0,
        last_access: 0,
        last: 0,
    };
    for segment in &mut body.segments {
        // Phases go on counting, so that nothing need be reset. A segment starts with the wave's.
        sorter.floor = sorter.last.next_multiple_of(2);
        let ops = segment.ops.drain(..);
        let mut ops = Vec::from_iter(ops.map(|op| (sorter.phase(&op, &is_scalar), op)));
        ops.sort_by_key(|&(phase, _)| phase);
        segment.ops.extend(ops.into_iter().map(|(_, op)| op));
    }
}

/// Holds phases. The even ones are for the whole wave.
struct Sorter {
    file: usize,
    /// By register.
    written: Vec<usize>,
    /// By register of the file. To read what was fetched counts, so that the fetch can go later.
    read: Vec<usize>,
    /// By temporary: the register that it was fetched from.
    fetched: Vec<Option<usize>>,
    floor: usize,
    last_access: usize,
    last: usize,
}

impl Sorter {
    /// The earliest that an op can have.
    fn phase(&mut self, op: &Op, is_scalar: &[bool]) -> usize {
        let inputs = || op.inputs.iter().copied().filter_map(Value::register_index);
        let outputs = || op.outputs.iter().map(|output| output.index());
        let is_access = matches!(op.kind, Kind::Load(_) | Kind::Store(_) | Kind::Atomic(..));
        let is_fixed = !is_access && !op.kind.is_pure();
        let sources = inputs().chain(outputs()).map(|index| self.written[index]);
        let readers = outputs().filter_map(|index| self.read.get(index).copied());
        let mut phase = sources.chain(readers).fold(self.floor, usize::max);
        if is_fixed {
            phase = phase.max(self.last);
        } else if is_access {
            phase = phase.max(self.last_access);
        }
        let by_lane = op.acts_by_lane(|output| is_scalar[output.index()]);
        phase += usize::from(phase % 2 != usize::from(by_lane));

        for input in inputs() {
            if let Some(read) = self.read.get_mut(self.fetched[input].unwrap_or(input)) {
                *read = phase.max(*read);
            }
        }
        outputs().for_each(|output| self.written[output] = phase);
        if op.is_copy() && op.outputs[0].index() >= self.file {
            self.fetched[op.outputs[0].index()] = inputs().next();
        }
        self.last = self.last.max(phase);
        if is_fixed {
            self.floor = phase;
        } else if is_access {
            self.last_access = phase;
        }
        phase
    }
}
