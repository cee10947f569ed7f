//! A function's instructions, and what the sequences that start with `s_getpc_b64` refer to.
//!
//! Code reaches a variable, a function or a distant label by adding a constant to its own address,
//! one word at a time. The loaded program has other addresses, so each sum is worked out here.

use std::collections::HashMap;

use crate::decode::{Decoder, Error, Instruction, Location, Operand};

/// How far apart a sequence's instructions may be. LLVM puts only waits between them.
const LONGEST_SEQUENCE: usize = 16;

pub struct Listing {
    pub instructions: Vec<Result<Instruction, Error>>,
    /// Of each instruction.
    pub addresses: Vec<u64>,
    /// By the index of the instruction.
    pub sequences: HashMap<usize, Step>,
}

/// What an instruction does as part of a sequence.
#[derive(Clone, Copy)]
pub enum Step {
    /// It only prepares the last one.
    Prepares,
    /// It leaves `target` in the pair of scalar registers from `pair`.
    Ends {
        pair: u8,
        target: u64,
        /// The address of the constant's low word.
        literal: u64,
        carries: bool,
    },
    /// A `s_setpc_b64` of what the sequence has just given.
    Jumps { target: u64 },
}

impl Listing {
    pub fn new(decoder: Decoder, start: u64, code: &[u8]) -> Self {
        let located = |(offset, decoded)| (start + offset as u64, decoded);
        let (addresses, instructions) = decoder.instructions(code).map(located).unzip();
        let mut listing = Self {
            instructions,
            addresses,
            sequences: HashMap::new(),
        };
        for index in 0..listing.instructions.len() {
            let steps = listing.sequence_from(index);
            listing.sequences.extend(steps.into_iter().flatten());
        }
        listing
    }

    pub fn get(&self, index: usize) -> Option<&Instruction> {
        self.instructions.get(index)?.as_ref().ok()
    }

    pub fn decoded(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().flatten()
    }

    /// The index of the instruction that the one at `index` branches to, if that is in this function.
    pub fn destination(&self, index: usize) -> Option<usize> {
        let instruction = self.get(index)?;
        let target = match instruction.name {
            "s_call_b64" => return None,
            "s_setpc_b64" if let Some(&Step::Jumps { target }) = self.sequences.get(&index) => {
                target
            }
            _ => instruction.target(self.addresses[index])?,
        };
        self.addresses.binary_search(&target).ok()
    }

    fn sequence_from(&self, first: usize) -> Option<Vec<(usize, Step)>> {
        let start = self.get(first).filter(|it| it.name == "s_getpc_b64")?;
        let Location::Scalar(pair) = start.results.first()?.location else {
            return None;
        };
        let mut rest = (first + 1..first + LONGEST_SEQUENCE)
            .map_while(|index| Some((index, self.get(index)?)))
            .filter(|(_, it)| !is_wait(it))
            .peekable();
        let mut steps = vec![(first, Step::Prepares)];
        let extends = |it: &Instruction| it.name == "s_sext_i32_i16" && updates(it, pair + 1);
        if let Some((index, _)) = rest.next_if(|(_, it)| extends(it)) {
            steps.push((index, Step::Prepares));
        }
        let ((middle, low), (last, high)) = (rest.next()?, rest.next()?);
        let (low, high) = (
            addend(low, "s_add_u32", pair)?,
            addend(high, "s_addc_u32", pair + 1)?,
        );
        let following = self.addresses[first] + u64::from(start.size);
        let (target, carries) = following.overflowing_add(high << 32 | low);
        let end = Step::Ends {
            pair,
            target,
            literal: self.addresses[middle] + 4,
            carries,
        };
        steps.extend([(middle, Step::Prepares), (last, end)]);
        if let Some((index, jump)) = rest.next()
            && jump.name == "s_setpc_b64"
            && jump.sources.iter().any(|it| is_scalar(it, pair))
        {
            steps.push((index, Step::Jumps { target }));
        }
        Some(steps)
    }
}

/// Whether it only affects when other instructions run.
pub fn is_wait(instruction: &Instruction) -> bool {
    let name = instruction.name;
    name.starts_with("s_waitcnt")
        || matches!(name, "s_nop" | "s_delay_alu" | "s_clause" | "s_wait_idle")
}

fn is_scalar(operand: &Operand, register: u8) -> bool {
    operand.location == Location::Scalar(register)
}

/// Whether it reads and writes a scalar register.
fn updates(instruction: &Instruction, register: u8) -> bool {
    let names = |operands: &[Operand]| operands.iter().any(|it| is_scalar(it, register));
    names(&instruction.results) && names(&instruction.sources)
}

/// The constant that an instruction of this name adds to a register.
fn addend(instruction: &Instruction, name: &str, register: u8) -> Option<u64> {
    let constant = instruction.sources.iter().find_map(Operand::constant);
    constant.filter(|_| instruction.name == name && updates(instruction, register))
}
