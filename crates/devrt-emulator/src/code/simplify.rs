//! Drops copies and unused results, which are a fifth of what compilers write.
//!
//! Instructions are counted by segment, so this changes no count.

use super::{Code, Effect, Segment, Slot};

pub fn simplify(code: &mut Code) {
    bypass_lasting_copies(code);
    bypass_copies_within_segments(code);
    drop_unused(code);
}

/// Bypasses a copy that is its register's only write, if its source can never change afterwards.
fn bypass_lasting_copies(code: &mut Code) {
    // A write in a loop counts as several.
    let (mut writes, mut repeats) = (vec![0_usize; code.rows], vec![false; code.rows]);
    code.parameters
        .iter()
        .for_each(|parameter| writes[parameter.index()] += 1);
    for (segment, in_loop) in code.segments.iter().zip(loop_members(&code.segments)) {
        let outputs = segment
            .ops
            .iter()
            .map(|op| &op.output)
            .chain(&segment.ending.outputs);
        for register in outputs.filter_map(|slot| slot.as_register()) {
            writes[register] += 1;
            repeats[register] |= in_loop;
        }
    }
    let mut sources: Vec<_> = (0..code.rows).map(Slot::register).collect();
    let source_of = |sources: &[Slot], slot: Slot| {
        slot.as_register()
            .map_or(slot, |register| sources[register])
    };
    for op in code.segments.iter().flat_map(|segment| &segment.ops) {
        let source = source_of(&sources, op.inputs[0]);
        let lasts = source
            .as_register()
            .is_none_or(|register| writes[register] == 1 && !repeats[register]);
        if op.effect == Effect::Copy && writes[op.output.index()] == 1 && lasts {
            sources[op.output.index()] = source;
        }
    }
    for segment in &mut code.segments {
        let inputs = segment
            .ops
            .iter_mut()
            .flat_map(|op| &mut op.inputs)
            .chain(&mut segment.ending.inputs);
        inputs.for_each(|input| *input = source_of(&sources, *input));
    }
}

/// Whether each segment lies between the ends of a back edge, as all of a loop does.
fn loop_members(segments: &[Segment]) -> Vec<bool> {
    let mut members = vec![false; segments.len()];
    let mut earliest_target = usize::MAX;
    for (index, segment) in segments.iter().enumerate().rev() {
        earliest_target = segment
            .ending
            .targets
            .iter()
            .copied()
            .fold(earliest_target, usize::min);
        members[index] = earliest_target <= index;
    }
    members
}

fn bypass_copies_within_segments(code: &mut Code) {
    // When each register was last written, counted in ops, and what it was then a copy of.
    let mut last_write: Vec<(usize, Option<Slot>)> = vec![(0, None); code.rows];
    let mut now = 0;
    for segment in &mut code.segments {
        let start = now;
        let bypass = |last_write: &[(usize, Option<Slot>)], input: &mut Slot| {
            if let Some((copied, Some(source))) =
                input.as_register().map(|register| last_write[register])
                && copied > start
                && source
                    .as_register()
                    .is_none_or(|source| last_write[source].0 < copied)
            {
                *input = source;
            }
        };
        for op in &mut segment.ops {
            now += 1;
            op.inputs
                .iter_mut()
                .for_each(|input| bypass(&last_write, input));
            if let Some(register) = op.output.as_register() {
                last_write[register] = (now, (op.effect == Effect::Copy).then_some(op.inputs[0]));
            }
        }
        segment
            .ending
            .inputs
            .iter_mut()
            .for_each(|input| bypass(&last_write, input));
    }
}

fn drop_unused(code: &mut Code) {
    let mut reads = vec![0_usize; code.rows];
    for segment in &code.segments {
        let inputs = segment
            .ops
            .iter()
            .flat_map(|op| &op.inputs)
            .chain(&segment.ending.inputs);
        inputs
            .filter_map(|slot| slot.as_register())
            .for_each(|register| reads[register] += 1);
    }
    // Backwards, so that a whole chain of unused values goes.
    for segment in code.segments.iter_mut().rev() {
        segment.ops.reverse();
        segment.ops.retain(|op| {
            let is_needed = op.effect == Effect::Other || reads[op.output.index()] > 0;
            if !is_needed {
                op.inputs
                    .iter()
                    .filter_map(|slot| slot.as_register())
                    .for_each(|register| reads[register] -= 1);
            }
            is_needed
        });
        segment.ops.reverse();
    }
}
