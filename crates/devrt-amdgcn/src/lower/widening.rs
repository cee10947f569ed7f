//! Says which words of an access LLVM may have widened from one or two bytes.
//!
//! It does so for a load by the scalar unit, which has only whole words, and for an atomic, which
//! becomes a load and a compare-and-swap of the word around it.

use super::listing::Listing;
use super::registers::number_of;
use crate::decode::{Instruction, Operand, Part, Segment, Type};

/// How many instructions are searched for a word's use, or for the swap that a load prepares.
const REACH: usize = 128;

impl Listing {
    /// A bit for each word of the access at `index`.
    pub fn widened_words(&self, index: usize) -> Option<u16> {
        let instruction = self.get(index)?;
        let mut following = (index + 1..index + REACH).map_while(|index| self.get(index));
        match (instruction.memory.as_deref()?.segment, instruction.name) {
            (Segment::Scalar, _) => {
                let result = instruction.results.first()?;
                let first = number_of(result.location)?;
                let words = 0..u32::from(result.registers);
                let widened = words.filter(|word| !is_used_whole(first + word, following.clone()));
                Some(widened.map(|word| 1 << word).sum())
            }
            (Segment::Flat | Segment::Global, "load_b32") => {
                Some(following.any(|it| it.name == "atomic_cmpswap_b32").into())
            }
            (_, name) => {
                let operation = name.strip_prefix("atomic_")?.strip_suffix("_b32")?;
                Some((operation != "swap").into())
            }
        }
    }
}

/// Whether the register's first use, after any moves, is one that no short integer has.
fn is_used_whole<'a>(mut register: u32, following: impl Iterator<Item = &'a Instruction>) -> bool {
    let halves = following.flat_map(|it| [Some(it), it.partner.as_deref()]);
    for instruction in halves.flatten() {
        let holds = |operand: &&Operand| {
            let first = number_of(operand.location);
            first.is_some_and(|it| (it..it + u32::from(operand.registers)).contains(&register))
        };
        let base = instruction
            .memory
            .as_ref()
            .and_then(|it| it.scalar.as_ref());
        let Some(source) = instruction.sources.iter().chain(base).find(holds) else {
            continue;
        };
        let copy = instruction
            .results
            .first()
            .and_then(|it| number_of(it.location));
        match (instruction.name, copy) {
            ("s_mov_b32" | "v_mov_b32", Some(copy)) => register = copy,
            (name, _) => {
                let is_wide = source.registers > 1 || source.ty == Type::F32;
                let is_word = name == "store_b32" || name.contains("_cmp_");
                return is_wide || is_word && source.part == Part::Whole;
            }
        }
    }
    false
}
