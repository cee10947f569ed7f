//! Packs a function's registers into few rows, by a linear scan over their live ranges.
//!
//! PTX names a new register for nearly every value. Packed, a warp's registers stay in the host's
//! first-level cache, and deep recursion stays small.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Code, Effect, Op, Slot, predecessors};
use crate::exec::vectorised;
use crate::row::POISON;

#[derive(Clone, Default)]
struct Usage {
    /// The first and last position at which it is live. A step reads at 2n and writes at 2n + 1.
    range: Option<(usize, usize)>,
    /// The segments that write it, and those that read it before they write it.
    written_in: Vec<usize>,
    needed_by: Vec<usize>,
}

impl Usage {
    fn cover(&mut self, position: usize) {
        let (first, last) = self.range.unwrap_or((position, position));
        self.range = Some((first.min(position), last.max(position)));
    }
}

pub fn allocate(code: &mut Code) {
    let (mut usages, starts) = scan(code);
    let unset = extend_ranges(code, &mut usages, &starts);
    poison_on_entry(code, &unset);

    let ranges = usages
        .iter()
        .enumerate()
        .filter_map(|(register, usage)| Some((usage.range?, register)));
    let mut ranges: Vec<_> = ranges.collect();
    ranges.sort_unstable();
    let mut row_of = vec![0; usages.len()];
    let mut in_use = BinaryHeap::new();
    let mut free = Vec::new();
    for ((first, last), register) in ranges {
        while let Some(&Reverse((_, row))) = in_use.peek().filter(|Reverse((end, _))| *end < first)
        {
            in_use.pop();
            free.push(row);
        }
        row_of[register] = free.pop().unwrap_or(in_use.len());
        in_use.push(Reverse((last, row_of[register])));
    }
    code.rows = in_use.len() + free.len();

    let rename = |slot: &mut Slot| {
        if let Some(register) = slot.as_register() {
            *slot = Slot::register(row_of[register]);
        }
    };
    code.parameters.iter_mut().for_each(rename);
    for segment in &mut code.segments {
        for op in &mut segment.ops {
            op.inputs
                .iter_mut()
                .chain([&mut op.output])
                .for_each(rename);
        }
        let ending = &mut segment.ending;
        ending
            .inputs
            .iter_mut()
            .chain(&mut ending.outputs)
            .for_each(rename);
    }
}

/// Each register's reads and writes, and the position at which each segment starts.
fn scan(code: &Code) -> (Vec<Usage>, Vec<usize>) {
    let mut usages = vec![Usage::default(); code.rows];
    let mut position = 0;
    let mut step = |segment: usize, inputs: &[Slot], outputs: &[Slot]| {
        for register in inputs.iter().filter_map(|slot| slot.as_register()) {
            let usage = &mut usages[register];
            usage.cover(position);
            if usage.written_in.last() != Some(&segment) {
                usage.needed_by.push(segment);
            }
        }
        for register in outputs.iter().filter_map(|slot| slot.as_register()) {
            usages[register].cover(position + 1);
            usages[register].written_in.push(segment);
        }
        position += 2;
        position
    };
    step(0, &[], &code.parameters);
    let mut starts = vec![0];
    for (index, segment) in code.segments.iter().enumerate() {
        for op in &segment.ops {
            step(index, &op.inputs, &[op.output]);
        }
        starts.push(step(index, &segment.ending.inputs, &segment.ending.outputs));
    }
    (usages, starts)
}

/// Follows each register back from its reads to its writes. Returns those that may have none.
fn extend_ranges(code: &Code, usages: &mut [Usage], starts: &[usize]) -> Vec<usize> {
    let predecessors = predecessors(&code.segments);
    // The last register found to be written in each segment, and live on entry to it.
    let mut written = vec![None; code.segments.len()];
    let mut live = vec![None; code.segments.len()];
    let mut unset = Vec::new();
    for (register, usage) in usages.iter_mut().enumerate() {
        let mark = Some(register);
        usage
            .written_in
            .iter()
            .for_each(|&segment| written[segment] = mark);
        while let Some(segment) = usage.needed_by.pop() {
            if std::mem::replace(&mut live[segment], mark) == mark {
                continue;
            }
            usage.cover(starts[segment]);
            for &before in &predecessors[segment] {
                usage.cover(starts[before + 1] - 1);
                if written[before] != mark {
                    usage.needed_by.push(before);
                }
            }
        }
        if live[0] == mark {
            unset.push(register);
        }
    }
    unset
}

/// Otherwise they would hold what an earlier block left, which differs from run to run.
fn poison_on_entry(code: &mut Code, registers: &[usize]) {
    let poison = |&register| Op {
        run: vectorised(|[]| POISON),
        inputs: [Slot::SCRATCH; 4],
        output: Slot::register(register),
        instruction: 0,
        effect: Effect::None,
    };
    code.segments[0]
        .ops
        .splice(0..0, registers.iter().map(poison));
}
