//! What a kernel's code says about its races.
//!
//! LLVM's memory model lets it add plain loads that race, as long as their value decides nothing.
//! The program has no such read, so it is no finding.

use std::collections::{BTreeSet, HashSet};

use devrt_simt::{
    Access, Alignment, Body, Constant, Datum, Flow, FunctionId, Kind, Lanes, Op, Operation, Order,
    Program, Segment, Symbol, Update, Value,
};

/// A loop that retries a compare-and-swap is shorter than this many instructions.
const LONGEST_RETRY_LOOP: u32 = 48;
const LONGEST_WAVE_RETRY_LOOP: u32 = 128;
/// The search for a load's uses gives up after this many segments.
const LONGEST_SEARCH: usize = 2000;

/// The kernel's mode is the third byte of its environment.
pub fn is_converted(program: &Program, kernel: FunctionId) -> bool {
    let name = format!("{}_kernel_environment", program.functions[kernel.0].name);
    let Some(Symbol::Variable(environment)) = program.names.get(&name) else {
        return false;
    };
    let mut pieces = program.variables[environment.0].initializer.iter();
    pieces.any(|piece| {
        let index = 2usize.wrapping_sub(piece.offset as usize);
        matches!(&piece.datum, Datum::Bytes(bytes) if bytes.get(index) == Some(&3))
    })
}

/// In a converted kernel's sequential code, clang has thread 0 make each write while the others
/// branch past it to an aligned barrier. No barrier of an OpenMP team is aligned.
pub fn is_guarded_write(program: &Program, body: &Body, store: u32) -> bool {
    let has_store = |it: &&Segment| it.ops.iter().any(|op| op.instruction == store);
    let first = body.segments.iter().find(has_store);
    let onward = std::iter::successors(first, |it| match it.ending.flow {
        Flow::Jump => body.segments.get(it.ending.targets[0]),
        _ => None,
    });
    let last = onward.take(LONGEST_SEARCH).last();
    last.is_some_and(|last| match (last.ending.flow, &last.ending.inputs[..]) {
        (Flow::Barrier(_, alignment), _) => alignment == Alignment::Aligned,
        (Flow::Call, &[Value::Constant(callee), ..]) => matches!(
            body.constants[callee as usize],
            Constant::Address { symbol: Symbol::Function(callee), .. }
                if program.functions[callee.0].name.starts_with("__kmpc_barrier_simple_spmd")
        ),
        _ => false,
    })
}

pub fn access_of(body: &Body, instruction: u32) -> Option<Access> {
    let ops = body.segments.iter().flat_map(|segment| &segment.ops);
    ops.filter(|op| op.instruction == instruction)
        .find_map(|op| match op.kind {
            Kind::Load(access) | Kind::Store(access) | Kind::Atomic(_, access) => Some(access),
            _ => None,
        })
}

pub fn is_volatile(body: &Body, instruction: u32) -> bool {
    access_of(body, instruction).is_some_and(|it| it.order == Order::Volatile)
}

/// Whether a store puts its value where a load just before it read, as in `count[k]++`.
pub fn is_update(body: &Body, store: u32) -> bool {
    let address = |op: &Op| match op.kind {
        Kind::Load(access) | Kind::Store(access) => Some((op.inputs[0], access.offset)),
        _ => None,
    };
    body.segments.iter().any(|segment| {
        let is_store = |op: &Op| op.instruction == store && matches!(op.kind, Kind::Store(_));
        segment.ops.iter().position(is_store).is_some_and(|index| {
            let mut earlier = segment.ops[..index].iter();
            earlier.any(|op| {
                matches!(op.kind, Kind::Load(_)) && address(op) == address(&segment.ops[index])
            })
        })
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Certain,
    /// A thread may come to the function's end without it.
    OnSomePaths,
    /// The same, and a choice between values may drop it.
    IfChosen,
}

/// LLVM moves a load from a fixed address out of a branch or a loop, so that all threads make it.
pub fn use_of(body: &Body, load: u32) -> Use {
    let is_load = |op: &Op| op.instruction == load && matches!(op.kind, Kind::Load(_));
    let mut segments = body.segments.iter().enumerate();
    let Some((segment, index)) =
        segments.find_map(|(number, it)| Some((number, it.ops.iter().position(is_load)?)))
    else {
        return Use::Certain;
    };
    let loaded = &body.segments[segment].ops[index].outputs;
    let holders = BTreeSet::from_iter(loaded.iter().map(|it| it.index()));
    let (mut pending, mut seen) = (vec![(segment, index + 1, holders)], HashSet::new());
    let mut found = Use::Certain;
    let mut uncertain = Use::OnSomePaths;
    while let Some((segment, first, mut holders)) = pending.pop() {
        let (ops, ending) = (&body.segments[segment].ops, &body.segments[segment].ending);
        let mut is_used = |op: &Op| {
            if op.kind == Kind::Compute(Operation::Select) && holds(&holders, &op.inputs[..2]) {
                uncertain = Use::IfChosen;
            }
            let is_used = uses(op, &mut holders);
            // In wave code, lanes leave a path by being switched off.
            if !is_used && op.kind == Kind::Lanes(Lanes::Activate) {
                found = Use::OnSomePaths;
            }
            is_used
        };
        if ops[first..].iter().any(&mut is_used) || holds(&holders, &ending.inputs) {
            continue;
        }
        if seen.len() > LONGEST_SEARCH {
            return Use::IfChosen;
        }
        if holders.is_empty() || matches!(ending.flow, Flow::Exit | Flow::Return) {
            found = Use::OnSomePaths;
            continue;
        }
        for &target in &ending.targets {
            if seen.insert((target, holders.clone())) {
                pending.push((target, 0, holders.clone()));
            }
        }
    }
    if found == Use::Certain {
        found
    } else {
        uncertain
    }
}

fn holds(holders: &BTreeSet<usize>, values: &[Value]) -> bool {
    let mut registers = values.iter().filter_map(|value| value.register_index());
    registers.any(|register| holders.contains(&register))
}

/// Whether the op has an effect that depends on one of the registers. Otherwise it notes which
/// registers surely depend on them afterwards.
fn uses(op: &Op, holders: &mut BTreeSet<usize>) -> bool {
    let deciding = match (&op.kind, &op.inputs[..]) {
        (Kind::Compute(Operation::Select), [_, _, choice @ Value::Register(_)]) => &[*choice][..],
        (_, inputs) => inputs,
    };
    let depends = holds(holders, deciding);
    for output in &op.outputs {
        match depends {
            true => holders.insert(output.index()),
            false => holders.remove(&output.index()),
        };
    }
    depends && !op.kind.is_pure() || op.kind == Kind::Trap
}

/// An atomic that the card lacks becomes a loop round a compare-and-swap. Its first guess at the old
/// value is a plain load.
pub fn is_first_guess(body: &Body, load: u32) -> bool {
    let ops = body.segments.iter().flat_map(|segment| &segment.ops);
    // In wave code at `-O0` the guess goes through memory, where it cannot be followed.
    if body.file.is_some() {
        let mut near =
            ops.filter(|op| (load..load + LONGEST_WAVE_RETRY_LOOP).contains(&op.instruction));
        let size = access_of(body, load).map(|it| it.bytes().max(4));
        return near.any(|op| matches!(op.kind, Kind::Atomic(Update::CompareExchange, it) if Some(it.bytes()) == size));
    }
    let mut near: Vec<&Op> =
        (ops.filter(|op| (load..load + LONGEST_RETRY_LOOP).contains(&op.instruction))).collect();
    near.sort_by_key(|op| op.instruction);
    let mut guesses = HashSet::new();
    near.into_iter().any(|op| {
        let is_guess = |input: &Value| {
            (input.register_index()).is_some_and(|register| guesses.contains(&register))
        };
        let passes_on = match &op.kind {
            Kind::Atomic(Update::CompareExchange, access) => {
                return is_guess(&op.inputs[access.address_inputs()]);
            }
            Kind::Load(_) => op.instruction == load,
            Kind::Compute(_) => op.inputs.iter().any(is_guess),
            _ => false,
        };
        if passes_on {
            guesses.extend(op.outputs.iter().map(|output| output.index()));
        }
        false
    })
}
