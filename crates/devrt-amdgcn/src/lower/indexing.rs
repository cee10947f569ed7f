//! Registers that are chosen at run time, as for a small array that is kept in registers.

use devrt_simt::{Integer, Value};

use super::Lowering;
use super::registers::{ACCUMULATORS, M0, VCC, VECTORS, number_of};
use crate::decode::{Encoding, Instruction, Operand};

/// The registers of the longest array that LLVM makes. An index beyond them is out of range: it
/// reads the first, and writes nothing.
const LONGEST_ARRAY: u32 = 32;

/// The bits of `s_set_gpr_idx_on` for the first source and for the result.
const SOURCE: u64 = 1;
const RESULT: u64 = 8;

impl Lowering<'_> {
    /// The word in the register that is `index`, a scalar, after the operand's.
    pub(super) fn read_indexed(&mut self, operand: &Operand, index: Value) -> Option<Value> {
        let mut value = self.read(operand);
        for (number, is_chosen) in self.candidates(operand, index)? {
            let word = self.word(number);
            value = self.choose(is_chosen, word, value);
        }
        Some(value)
    }

    pub(super) fn write_indexed(
        &mut self,
        operand: &Operand,
        index: Value,
        value: Value,
    ) -> Option<()> {
        for (number, is_chosen) in self.candidates(operand, index)? {
            let old = self.word(number);
            let new = self.choose(is_chosen, value, old);
            self.set_word(number, new);
        }
        Some(())
    }

    /// Each register that may be meant, with the predicate that it is.
    fn candidates(&mut self, operand: &Operand, index: Value) -> Option<Vec<(u32, Value)>> {
        let first = number_of(operand.location)?;
        let end = match first {
            ..VECTORS => VCC,
            VECTORS..ACCUMULATORS => ACCUMULATORS,
            _ => ACCUMULATORS + (ACCUMULATORS - VECTORS),
        };
        let candidate = |number| {
            let is_chosen = self.equals(Integer::U32, index, u64::from(number - first));
            (self.known(is_chosen) != Some(0)).then_some((number, is_chosen))
        };
        let numbers = first..end.min(first + LONGEST_ARRAY);
        Some(numbers.filter_map(candidate).collect())
    }

    pub(super) fn scalar_indexing(&mut self, instruction: &Instruction) -> Option<()> {
        match (
            instruction.name,
            &*instruction.results,
            &*instruction.sources,
        ) {
            ("s_movrels_b32" | "s_movrels_b64", [result], [source]) => {
                let index = self.word(M0);
                self.move_words([result, source], [None, Some(index)])?;
            }
            ("s_movreld_b32" | "s_movreld_b64", [result], [source]) => {
                let index = self.word(M0);
                self.move_words([result, source], [Some(index), None])?;
            }
            ("s_movrelsd_2_b32", [result], [source]) => {
                let both = self.word(M0);
                let indices = [16, 0].map(|start| Some(self.bits_of(both, start, 10)));
                self.move_words([result, source], indices)?;
            }
            ("s_set_gpr_idx_on", [], [index, operands]) => {
                let bits = operands.constant().filter(|_| self.indexing_ends_soon())?;
                self.set_in_m0(0, 8, index);
                self.set_in_m0(12, 4, operands);
                self.indexed_operands = Some(bits);
            }
            ("s_set_gpr_idx_mode", [], [operands]) => {
                self.set_in_m0(12, 4, operands);
                self.indexed_operands = self.indexed_operands.and(operands.constant());
            }
            ("s_set_gpr_idx_idx", [], [index]) => self.set_in_m0(0, 8, index),
            ("s_set_gpr_idx_off", ..) => self.indexed_operands = None,
            _ => return None,
        }
        Some(())
    }

    /// Whether indexing is switched off again before any branch or label, as LLVM does.
    fn indexing_ends_soon(&self) -> bool {
        let is_plain = |it: &&Instruction| {
            let name = it.name;
            let leaves = ["branch", "pc_b64", "call"]
                .iter()
                .any(|it| name.contains(it));
            !leaves
        };
        let mut straight = (self.index + 1..)
            .take_while(|index| !self.labels.contains_key(index))
            .map_while(|index| self.listing.get(index).filter(is_plain));
        straight.any(|it| it.name == "s_set_gpr_idx_off")
    }

    fn set_in_m0(&mut self, start: u32, count: u32, source: &Operand) {
        let (old, part) = (self.word(M0), self.read(source));
        let new = self.with_bits(old, start, count, part);
        self.set_word(M0, new);
    }

    /// A vector instruction while indexing is on. LLVM puts only moves there.
    pub(super) fn indexed_move(&mut self, instruction: &Instruction, operands: u64) -> Option<()> {
        let is_plain = instruction.encoding == Encoding::Vop1 && instruction.dpp.is_none();
        let ("v_mov_b32", true, [result], [source]) = (
            instruction.name,
            is_plain,
            &*instruction.results,
            &*instruction.sources,
        ) else {
            return None;
        };
        let m0 = self.word(M0);
        let index = self.bits_of(m0, 0, 8);
        let is_vector = number_of(source.location) >= Some(VECTORS);
        let indexed = [operands & RESULT != 0, operands & SOURCE != 0 && is_vector];
        self.move_words([result, source], indexed.map(|it| it.then_some(index)))
    }

    fn move_words(
        &mut self,
        [result, source]: [&Operand; 2],
        [to, from]: [Option<Value>; 2],
    ) -> Option<()> {
        use devrt_simt::Operation::Add;
        let mut words = match from {
            Some(_) => [self.number(0); 2],
            None => {
                let whole = self.read_whole(source);
                self.split(whole)
            }
        };
        let words = words.get_mut(..result.registers.into())?;
        if let Some(from) = from {
            for (offset, word) in (0..).zip(&mut *words) {
                let index = self.compute_with(Add, from, offset);
                *word = self.read_indexed(source, index)?;
            }
        }
        let to = to.unwrap_or(self.number(0));
        for (offset, &word) in (0..).zip(&*words) {
            let index = self.compute_with(Add, to, offset);
            match self.known(index) {
                Some(0) => self.write(result, word),
                _ => self.write_indexed(result, index, word)?,
            }
        }
        Some(())
    }
}
