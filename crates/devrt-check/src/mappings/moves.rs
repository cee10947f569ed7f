//! Tells a load that reads a value from one that only moves a whole object.
//!
//! Passing a structure by value, or assigning it to a local, loads all its members, whether the
//! kernel needs them or not. Such a load's value is only stored or passed on, and either others
//! like it use the same base address, or it is the body of a `memcpy` loop.

use devrt_simt::{Flow, Function, Kind, Op, Register, Segment, Value};

/// The instructions that store what this one loads, if it is part of such a move.
pub fn stores_of_move(function: &Function, instruction: u32) -> Option<Vec<u32>> {
    let body = function.body.as_ref().ok()?;
    let is_it = |op: &Op| op.instruction == instruction && matches!(op.kind, Kind::Load(_));
    let (number, segment, index) = (body.segments.iter().enumerate())
        .find_map(|(number, it)| Some((number, it, it.ops.iter().position(is_it)?)))?;
    let load = &segment.ops[index];
    let stores = destinations(segment, index)?;
    let line = function.source(instruction);
    let has_sibling = segment.ops.iter().enumerate().any(|(other, op)| {
        other != index
            && matches!(op.kind, Kind::Load(_))
            && op.inputs == load.inputs
            && op.kind != load.kind
            && function.source(op.instruction) == line
            && destinations(segment, other).is_some()
    });
    // A loop's jump back may be a segment of its own.
    let leads_back = |&target: &usize| {
        let next = &body.segments[target];
        target == number || next.ops.is_empty() && next.ending.targets[..] == [number]
    };
    let is_byte_loop = matches!(load.kind, Kind::Load(access) if access.bytes() == 1)
        && !stores.is_empty()
        && segment.ending.targets.iter().any(leads_back);
    (load.outputs.len() > 1 || has_sibling || is_byte_loop).then_some(stores)
}

/// Follows a load's value to the segment's end. `None` unless it is stored or passed on, and
/// nothing else.
fn destinations(segment: &Segment, load: usize) -> Option<Vec<u32>> {
    let mut holders: Vec<Register> = segment.ops[load].outputs.to_vec();
    let mut stores = Vec::new();
    let holds = |holders: &[Register], values: &[Value]| {
        (holders.iter()).any(|&holder| values.contains(&holder.into()))
    };
    for op in &segment.ops[load + 1..] {
        let is_used = holds(&holders, &op.inputs);
        match op.kind {
            Kind::Store(access) if is_used => {
                (!holds(&holders, &op.inputs[..access.address_inputs()])).then_some(())?;
                stores.push(op.instruction);
            }
            _ if is_used && !op.is_copy() => return None,
            _ => {}
        }
        holders.retain(|holder| !op.outputs.contains(holder));
        holders.extend(op.outputs.iter().filter(|_| is_used));
    }
    let is_passed = holds(&holders, &segment.ending.inputs);
    match segment.ending.flow {
        Flow::Call | Flow::Return if is_passed => Some(stores),
        _ => (!is_passed && !stores.is_empty()).then_some(stores),
    }
}
