//! What the code around a load says about it.
//!
//! LLVM's memory model lets it add plain loads that race, as long as their value decides nothing.
//! The program has no such read, so it is no finding.

use std::collections::HashSet;

use devrt_simt::{Body, Function, Kind, Op, Update};

/// A loop that retries a compare-and-swap is shorter than this many instructions.
const LONGEST_RETRY_LOOP: u32 = 48;

pub fn is_added_by_compiler(function: &Function, instruction: u32) -> bool {
    let body = function.body.as_ref();
    body.is_ok_and(|body| is_first_guess(body, instruction))
}

/// An atomic that the card lacks becomes a loop round a compare-and-swap. Its first guess at the old
/// value is a plain load.
fn is_first_guess(body: &Body, load: u32) -> bool {
    let ops = body.segments.iter().flat_map(|segment| &segment.ops);
    let mut near: Vec<&Op> =
        (ops.filter(|op| (load..load + LONGEST_RETRY_LOOP).contains(&op.instruction))).collect();
    near.sort_by_key(|op| op.instruction);
    let mut guesses = HashSet::new();
    near.into_iter().any(|op| {
        let is_guess = |input: &devrt_simt::Value| {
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
