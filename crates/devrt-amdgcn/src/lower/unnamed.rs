//! Finds the functions that have no symbol, such as the private copies that LLVM makes of others.

use std::ops::Range;

use devrt_image::code_object::{CodeObject, SymbolKind, Value};

use super::listing::{Listing, Step};
use crate::decode::{Decoder, Instruction};

/// The addresses outside all symbols that code calls or data points at, in any order.
pub fn starts(object: &CodeObject, decoder: Decoder) -> Vec<u64> {
    let (named, gaps) = parts_of_code(object);
    let code = |range: &Range<u64>| object.bytes(range.clone()).unwrap_or_default();
    let has_function = |gap: &Range<u64>| {
        let mut instructions = decoder.instructions(code(gap));
        instructions.any(|(_, it)| it.is_ok_and(|it| it.name.starts_with("s_") && !pads(&it)))
    };
    if !gaps.iter().any(has_function) {
        return Vec::new();
    }
    let starts_function = |address: u64| {
        let first = decoder.decode(code(&(address..address + 4)));
        first.is_ok_and(|it| awaits_everything(&it))
    };
    let pointers = object.relocations.iter().filter_map(|it| match it.value {
        Value::Address(address) => Some(address),
        _ => None,
    });
    let mut starts = Vec::from_iter(pointers);
    for range in named.iter().chain(&gaps) {
        let listing = Listing::new(decoder, range.start, code(range));
        starts.extend(listing.sequences.values().filter_map(|step| match *step {
            Step::Ends { target, .. } => Some(target),
            _ => None,
        }));
    }
    starts.retain(|&start| {
        let following = gaps.partition_point(|gap| gap.start <= start);
        // A long branch leads to a label, which starts no function.
        gaps[..following]
            .last()
            .is_some_and(|gap| gap.contains(&start))
            && starts_function(start)
    });
    starts
}

/// What symbols cover and what they do not, in rising order.
fn parts_of_code(object: &CodeObject) -> (Vec<Range<u64>>, Vec<Range<u64>>) {
    let (mut named, mut gaps) = (Vec::new(), Vec::new());
    let functions = object.symbols.iter();
    let mut functions = (functions.filter(|it| it.kind == SymbolKind::Function)).peekable();
    for section in &object.sections {
        let Range { mut start, end } = section.addresses;
        while let Some(function) = functions.next_if(|it| it.address < end) {
            if section.is_code && function.address >= start {
                gaps.push(start..function.address);
                named.push(function.addresses());
                start = function.addresses().end;
            }
        }
        gaps.extend(section.is_code.then_some(start..end));
    }
    (named, gaps)
}

fn pads(instruction: &Instruction) -> bool {
    matches!(instruction.name, "s_nop" | "s_code_end")
}

/// LLVM starts each function that is no kernel with this.
fn awaits_everything(instruction: &Instruction) -> bool {
    instruction.name == "s_waitcnt"
        && instruction
            .sources
            .iter()
            .all(|it| it.constant() == Some(0))
}
