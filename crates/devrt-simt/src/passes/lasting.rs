//! Replaces the registers that are written only once, and with a value that is known elsewhere: a
//! constant, or another such register. Folds constants on the way.

use crate::body::{Body, Constant, Kind, Op, Register, Segment, Value};
use crate::operation::Operation;

/// Segments must be in order.
pub fn propagate(body: &mut Body) {
    let (mut writes, mut repeats) = (vec![0_usize; body.registers], vec![false; body.registers]);
    body.parameters
        .iter()
        .for_each(|parameter| writes[parameter.index()] += 1);
    for (segment, in_loop) in body.segments.iter().zip(loop_members(&body.segments)) {
        for register in segment.outputs() {
            writes[register.index()] += 1;
            repeats[register.index()] |= in_loop;
        }
    }
    let lasts = |value: Value| {
        value
            .register_index()
            .is_none_or(|index| writes[index] == 1 && !repeats[index])
    };

    let mut sources: Vec<_> = (0..body.registers as u32)
        .map(|index| Value::from(Register(index)))
        .collect();
    let replace = |sources: &[Value], input: &mut Value| {
        *input = input
            .register_index()
            .map_or(*input, |index| sources[index]);
    };
    let mut segments = std::mem::take(&mut body.segments);
    for op in segments.iter_mut().flat_map(|segment| &mut segment.ops) {
        op.inputs
            .iter_mut()
            .for_each(|input| replace(&sources, input));
        let &[output] = &op.outputs[..] else { continue };
        if let Some(known) = fold(body, op) {
            *op = Op::new(
                Kind::Compute(Operation::Copy),
                &[known],
                &[output],
                op.instruction,
            );
        }
        if op.is_copy() && writes[output.index()] == 1 && lasts(op.inputs[0]) {
            sources[output.index()] = op.inputs[0];
        }
    }
    // Once more, for endings, and for reads that come before their write in this order.
    for segment in &mut segments {
        segment
            .inputs_mut()
            .for_each(|input| replace(&sources, input));
    }
    body.segments = segments;
}

/// The constant or input that an op's result equals.
pub fn fold(body: &mut Body, op: &Op) -> Option<Value> {
    use Operation::{Add, And, Copy, Or, Select, ShiftLeft, Subtract, Xor};
    let Kind::Compute(operation) = op.kind else {
        return None;
    };
    let known: [_; 4] = std::array::from_fn(|index| {
        op.inputs
            .get(index)
            .map_or(Some(0), |&input| body.bits(input))
    });
    match (operation, known) {
        (Copy, _) | (Add | Subtract | Or | Xor | ShiftLeft, [_, Some(0), ..]) => Some(op.inputs[0]),
        (Add | Or | Xor, [Some(0), ..])
        | (And, [_, Some(0), ..])
        | (Select, [_, _, Some(0), _]) => Some(op.inputs[1]),
        (_, [Some(a), Some(b), Some(c), Some(d)]) => {
            Some(body.add_constant(Constant::Bits(operation.evaluate([a, b, c, d]))))
        }
        _ => None,
    }
}

/// Whether each segment lies between the ends of a back edge, as all of a loop does.
fn loop_members(segments: &[Segment]) -> Vec<bool> {
    let mut members = vec![false; segments.len()];
    let mut earliest_target = usize::MAX;
    for (index, segment) in segments.iter().enumerate().rev() {
        let targets = segment.ending.targets.iter().copied();
        earliest_target = targets.fold(earliest_target, usize::min);
        members[index] = earliest_target <= index;
    }
    members
}
