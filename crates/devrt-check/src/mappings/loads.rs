//! Works out, from what becomes of its value, what a load is in the user's program.
//!
//! It looks at a function as it was lowered, and follows only registers that have one writer, so the
//! order of ops does not matter. In wave code, where all registers are reused, it follows the paths
//! from the load instead. It runs only for loads that read stale bytes.

use std::collections::{BTreeSet, HashSet};

use devrt_simt::{Body, Flow, Function, Integer, Kind, Op, Operation, Register, Segment, Value};

/// The search along paths gives up after this many segments.
const LONGEST_SEARCH: usize = 2000;

/// An op or an ending that reads a register.
struct Use<'a> {
    segment: usize,
    instruction: u32,
    /// `None` for an ending.
    op: Option<&'a Op>,
    register: Register,
}

/// The instructions that store what this one loads, if it only moves part of a whole object.
///
/// Passing a structure by value, or assigning it to a local, loads all its members, whether the
/// kernel needs them or not. Such a value is only stored or passed on, and either others like it
/// have the same base address and line, or it is a byte of a `memcpy` loop.
pub fn stores_of_move(function: &Function, instruction: u32) -> Option<Vec<u32>> {
    let body = function.body.as_ref().ok()?;
    let (number, load) = find(body, instruction)?;
    let (segment, stores) = (&body.segments[number], destinations(body, load)?);
    let line = function.source(instruction);
    let has_sibling = segment.ops.iter().any(|op| {
        matches!(op.kind, Kind::Load(_))
            && has_same_base(body, op, load)
            && op.kind != load.kind
            && function.source(op.instruction) == line
            && destinations(body, op).is_some()
    });
    // The optimiser may take the first byte out of the loop, and store it later.
    let is_of_loop = matches!(load.kind, Kind::Load(access) if access.bytes() == 1)
        && (stores.iter()).any(|store| store.segment != number || is_loop(body, number));
    // Wave code loads a `double` as two words.
    let is_vector = load.outputs.len() > if body.file.is_some() { 2 } else { 1 };
    let is_move = is_vector || has_sibling || is_of_loop;
    is_move.then(|| stores.iter().map(|store| store.instruction).collect())
}

/// In wave code each access works out its base anew, so one with another offset is taken to share it.
fn has_same_base(body: &Body, one: &Op, other: &Op) -> bool {
    match (&one.kind, &other.kind) {
        (Kind::Load(one), Kind::Load(other)) if body.file.is_some() => {
            one.space == other.space && one.offset != other.offset
        }
        _ => one.inputs == other.inputs,
    }
}

/// The instruction whose line to show for a load.
///
/// One that the optimiser has hoisted out of a loop has no line, or that of the loop's head. Its
/// value's first use on another line stands in for it.
pub fn shown_as(function: &Function, instruction: u32) -> u32 {
    let first_use = || {
        let body = function.body.as_ref().ok()?;
        let line = function.source(instruction);
        let is_on_line = |other| function.source(other) == line;
        let endings = body.segments.iter().map(|segment| &segment.ending);
        let branches = endings.filter(|ending| matches!(ending.flow, Flow::Branch(_)));
        let heads = Vec::from_iter(branches.map(|it| function.source(it.instruction)));
        let is_like_hoisted = |line: Vec<_>| line.is_empty() || heads.contains(&line);
        is_like_hoisted(line.clone()).then_some(())?;
        let is_hoisted_too =
            |op: &Op| op.kind.is_pure() && is_like_hoisted(function.source(op.instruction));
        let uses = uses(body, find(body, instruction)?.1, is_hoisted_too);
        let uses = uses.iter().filter(|it| !it.op.is_some_and(is_hoisted_too));
        let uses = uses.map(|it| it.instruction);
        let is_used_there = !line.is_empty() && uses.clone().any(is_on_line);
        let shown = uses.filter(|&it| !is_used_there && !function.source(it).is_empty());
        shown.min()
    };
    first_use().unwrap_or(instruction)
}

/// With the number of its segment.
fn find(body: &Body, instruction: u32) -> Option<(usize, &Op)> {
    let is_it = |op: &&Op| op.instruction == instruction && matches!(op.kind, Kind::Load(_));
    let mut segments = body.segments.iter().enumerate();
    segments.find_map(|(number, segment)| Some((number, segment.ops.iter().find(is_it)?)))
}

/// The jump back may be a segment of its own.
fn is_loop(body: &Body, number: usize) -> bool {
    body.segments[number].ending.targets.iter().any(|&target| {
        let next = &body.segments[target];
        target == number || next.ops.is_empty() && next.ending.targets[..] == [number]
    })
}

/// The stores of a load's value. `None` if anything else becomes of it but being an argument or a
/// result.
fn destinations<'a>(body: &'a Body, load: &Op) -> Option<Vec<Use<'a>>> {
    let mut stores = Vec::new();
    let pairs_words = |op: &Op| {
        use Operation::{JoinWords, ShiftRight};
        matches!(op.kind, Kind::Compute(JoinWords | ShiftRight(Integer::U64)))
    };
    let is_move = |op: &Op| op.is_copy() || body.file.is_some() && pairs_words(op);
    for found in uses(body, load, is_move) {
        let (segment, value) = (&body.segments[found.segment], Value::from(found.register));
        match found.op.map(|op| (&op.kind, &op.inputs)) {
            Some((Kind::Store(access), inputs)) => {
                (!inputs[..access.address_inputs()].contains(&value)).then_some(())?;
                stores.push(found);
            }
            _ => is_passing(segment, found.instruction).then_some(())?,
        }
    }
    Some(stores)
}

/// Whether an instruction is a call or a return, or packs a value into what that passes.
fn is_passing(segment: &Segment, instruction: u32) -> bool {
    let ending = &segment.ending;
    let ops = segment
        .ops
        .iter()
        .filter(|op| op.instruction == instruction);
    let mut outputs = ops.flat_map(|op| &op.outputs);
    matches!(ending.flow, Flow::Call | Flow::Return)
        && (ending.instruction == instruction
            || outputs.any(|&output| ending.inputs.contains(&output.into())))
}

/// What reads a load's value, and the results of the ops that `passes_on` accepts, but for those.
fn uses<'a>(body: &'a Body, load: &Op, passes_on: impl Fn(&Op) -> bool) -> Vec<Use<'a>> {
    if body.file.is_some() {
        return uses_along_paths(body, load, passes_on);
    }
    let (mut holders, mut uses) = (load.outputs.to_vec(), Vec::new());
    let mut next = 0;
    while let Some(&register) = holders.get(next) {
        next += 1;
        let value = Value::from(register);
        for (number, segment) in body.segments.iter().enumerate() {
            let mut add = |instruction, op| {
                uses.push(Use {
                    segment: number,
                    instruction,
                    op,
                    register,
                })
            };
            for op in segment.ops.iter().filter(|op| op.inputs.contains(&value)) {
                if !passes_on(op) || op.outputs.iter().any(|&it| is_rewritten(body, it)) {
                    add(op.instruction, Some(op));
                } else if let Some(&output) = op.outputs.iter().find(|it| !holders.contains(it)) {
                    holders.push(output);
                }
            }
            if segment.ending.inputs.contains(&value) {
                add(segment.ending.instruction, None);
            }
        }
    }
    uses
}

fn uses_along_paths<'a>(
    body: &'a Body,
    load: &Op,
    passes_on: impl Fn(&Op) -> bool,
) -> Vec<Use<'a>> {
    let start = body
        .segments
        .iter()
        .enumerate()
        .find_map(|(number, segment)| {
            let index = segment.ops.iter().position(|op| std::ptr::eq(op, load))?;
            Some((
                number,
                index + 1,
                BTreeSet::from_iter(load.outputs.iter().map(|it| it.0)),
            ))
        });
    let (mut pending, mut seen, mut uses) = (Vec::from_iter(start), HashSet::new(), Vec::new());
    while let Some((number, first, mut holders)) = pending.pop() {
        let segment = &body.segments[number];
        let held = |holders: &BTreeSet<u32>, inputs: &[Value]| {
            holders
                .iter()
                .map(|&it| Register(it))
                .find(|&it| inputs.contains(&it.into()))
        };
        let mut add = |instruction, op, register| {
            uses.push(Use {
                segment: number,
                instruction,
                op,
                register,
            })
        };
        for op in &segment.ops[first..] {
            match held(&holders, &op.inputs) {
                Some(_) if passes_on(op) => holders.extend(op.outputs.iter().map(|it| it.0)),
                found => {
                    holders.retain(|&it| !op.outputs.contains(&Register(it)));
                    if let Some(register) = found {
                        add(op.instruction, Some(op), register);
                    }
                }
            }
        }
        if let Some(register) = held(&holders, &segment.ending.inputs) {
            add(segment.ending.instruction, None, register);
        }
        // Only the machine's own registers outlast a segment.
        holders.retain(|&it| {
            body.file
                .as_ref()
                .is_some_and(|file| (it as usize) < file.registers())
        });
        for &target in &segment.ending.targets {
            if !holders.is_empty()
                && seen.len() < LONGEST_SEARCH
                && seen.insert((target, holders.clone()))
            {
                pending.push((target, 0, holders.clone()));
            }
        }
    }
    uses
}

fn is_rewritten(body: &Body, register: Register) -> bool {
    let outputs = body.segments.iter().flat_map(Segment::outputs);
    outputs
        .filter(|&output| output == register)
        .nth(1)
        .is_some()
}
