//! The scalar ALU: what a wave computes once for all its lanes, and the condition code SCC.

use devrt_simt::{Comparison, Integer, Operation, Test, Value};
use smallvec::SmallVec;

use super::Lowering;
use super::registers::EXEC;
use crate::decode::{Architecture, Instruction};

/// What becomes of SCC.
enum Condition {
    Kept,
    /// Whether the result is not zero.
    NonZero,
    Is(Value),
}

/// Splits a name such as `s_bcnt1_i32_b64` into its operation and the type of its source.
fn parse(name: &str) -> Option<(&str, Integer)> {
    let (operation, ty) = name.strip_prefix("s_")?.rsplit_once('_')?;
    let (kind @ ("b" | "u" | "i"), width) = ty.split_at_checked(1)? else {
        return None;
    };
    Some((operation, Integer::new(width.parse().ok()?, kind == "i")))
}

fn unsigned(int: Integer) -> Integer {
    Integer::new(int.width(), false)
}

impl Lowering<'_> {
    pub(super) fn scalar(&mut self, instruction: &Instruction) -> Option<()> {
        let (operation, int) = parse(instruction.name)?;
        let sources = instruction.sources.iter();
        let mut sources: SmallVec<[Value; 4]> = sources.map(|it| self.read_whole(it)).collect();
        let Some(result) = instruction.results.first() else {
            let holds = self.scalar_comparison(operation, int, &sources)?;
            self.set_condition(holds);
            return Some(());
        };
        let (value, condition) = match operation.rsplit_once('_') {
            Some((logic, kind @ ("saveexec" | "wrexec"))) => {
                let (old, new) = self.change_exec(logic, int, *sources.first()?)?;
                let condition = Condition::Is(self.is_nonzero(int, new));
                (if kind == "wrexec" { new } else { old }, condition)
            }
            _ => {
                if matches!(operation, "cmov" | "bitset0" | "bitset1") {
                    sources.push(self.read_whole(result));
                }
                (self.scalar_arithmetic(operation, int, &sources))
                    .or_else(|| self.scalar_bits(operation, int, &sources))
                    .or_else(|| self.scalar_search(operation, int, &sources))?
            }
        };
        self.write_whole(result, value);
        let written = Integer::new(32 * u32::from(result.registers), false);
        let predicate = match condition {
            Condition::Kept => return Some(()),
            Condition::NonZero => self.is_nonzero(written, value),
            Condition::Is(predicate) => predicate,
        };
        self.set_condition(predicate);
        Some(())
    }

    /// Gives the old and the new EXEC.
    fn change_exec(&mut self, logic: &str, int: Integer, source: Value) -> Option<(Value, Value)> {
        let is_wide = int.width() == 64;
        let old = if is_wide {
            self.pair(EXEC)
        } else {
            self.word(EXEC)
        };
        let new = self.scalar_logic(logic, source, old)?;
        match is_wide {
            true => self.set_pair(EXEC, new),
            false => self.set_word(EXEC, new),
        }
        Some((old, new))
    }

    fn scalar_comparison(&mut self, name: &str, int: Integer, sources: &[Value]) -> Option<Value> {
        let &[a, b] = sources else { return None };
        let (test, inputs, negated) = match name {
            "cmp_eq" => (Test::Equal, [a, b], false),
            "cmp_lg" => (Test::Equal, [a, b], true),
            "cmp_lt" => (Test::Less, [a, b], false),
            "cmp_ge" => (Test::Less, [a, b], true),
            "cmp_gt" => (Test::Less, [b, a], false),
            "cmp_le" => (Test::Less, [b, a], true),
            "bitcmp0" | "bitcmp1" => {
                let bit = self.single_bit(int, b);
                let inputs = [self.compute(Operation::And, &[a, bit]), self.number(0)];
                (Test::Equal, inputs, name == "bitcmp1")
            }
            _ => return None,
        };
        let comparison = Comparison::of(test, int).negated_if(negated);
        Some(self.compute(Operation::Compare(comparison), &inputs))
    }

    fn scalar_arithmetic(
        &mut self,
        operation: &str,
        int: Integer,
        sources: &[Value],
    ) -> Option<(Value, Condition)> {
        use Condition::{Is, Kept, NonZero};
        Some(match (operation, sources) {
            ("mov", &[a]) => (a, Kept),
            ("cselect" | "cmov", &[a, b]) => {
                let condition = self.condition();
                (self.choose(condition, a, b), Kept)
            }
            ("add" | "sub", &[a, b]) if int.signed => self.signed_sum(a, b, operation == "sub"),
            ("add" | "sub" | "addc" | "subb", &[a, b]) => {
                let carry = matches!(operation, "addc" | "subb").then(|| self.condition());
                let (sum, carry) = self.add_with_carry(a, b, carry, operation.starts_with("sub"));
                (sum, Is(carry))
            }
            ("lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add", &[a, b]) => {
                let factor = self.number(1 << (operation.as_bytes()[4] - b'0'));
                let b = self.compute(Operation::Extend(int), &[b]);
                let sum = self.compute(Operation::MultiplyAdd(int), &[a, factor, b]);
                let largest = self.number(int.mask());
                (sum, Is(self.holds(Test::Less, Integer::U64, largest, sum)))
            }
            ("min", &[a, b]) => {
                let is_first = self.holds(Test::Less, int, a, b);
                (self.compute(Operation::Minimum(int), sources), Is(is_first))
            }
            ("max", &[a, b]) => {
                // The manuals differ in what they say of equal numbers.
                let is_first = match self.architecture() == Architecture::Gfx90a {
                    true => self.holds(Test::Less, int, b, a),
                    false => self.scalar_comparison("cmp_ge", int, sources)?,
                };
                (self.compute(Operation::Maximum(int), sources), Is(is_first))
            }
            ("mul", [_, _]) => (self.compute(Operation::Multiply(int), sources), Kept),
            ("mul_hi", [_, _]) => (self.compute(Operation::MultiplyHigh(int), sources), Kept),
            ("abs", [_]) => (self.compute(Operation::Absolute(int), sources), NonZero),
            ("absdiff", [_, _]) => {
                let difference = self.compute(Operation::Subtract, sources);
                (
                    self.compute(Operation::Absolute(int), &[difference]),
                    NonZero,
                )
            }
            ("sext_i32", [_]) => (self.compute(Operation::Extend(int), sources), Kept),
            _ => return None,
        })
    }

    /// SCC says whether it overflowed.
    fn signed_sum(&mut self, a: Value, b: Value, subtracts: bool) -> (Value, Condition) {
        let operation = if subtracts {
            Operation::Subtract
        } else {
            Operation::Add
        };
        let (sum, zero) = (self.compute(operation, &[a, b]), self.number(0));
        // Unless it overflows, the result moves from `a` in the direction that `b` says.
        let fell = self.holds(Test::Less, Integer::S32, sum, a);
        let should_fall = match subtracts {
            true => self.holds(Test::Less, Integer::S32, zero, b),
            false => self.holds(Test::Less, Integer::S32, b, zero),
        };
        (
            sum,
            Condition::Is(self.compute(Operation::Xor, &[fell, should_fall])),
        )
    }

    fn scalar_logic(&mut self, name: &str, a: Value, b: Value) -> Option<Value> {
        use Operation::{And, Not, Or, Xor};
        // Which of the two sources and the result are inverted.
        let (operation, inverted) = match name {
            "and" => (And, [false; 3]),
            "or" => (Or, [false; 3]),
            "xor" => (Xor, [false; 3]),
            "and_not0" => (And, [true, false, false]),
            "or_not0" => (Or, [true, false, false]),
            "and_not1" => (And, [false, true, false]),
            "or_not1" => (Or, [false, true, false]),
            "nand" => (And, [false, false, true]),
            "nor" => (Or, [false, false, true]),
            "xnor" => (Xor, [false, false, true]),
            _ => return None,
        };
        let invert = |this: &mut Self, place: usize, value| match inverted[place] {
            true => this.compute(Not, &[value]),
            false => value,
        };
        let inputs = [invert(self, 0, a), invert(self, 1, b)];
        let value = self.compute(operation, &inputs);
        Some(invert(self, 2, value))
    }

    fn scalar_bits(
        &mut self,
        operation: &str,
        int: Integer,
        sources: &[Value],
    ) -> Option<(Value, Condition)> {
        use Condition::{Kept, NonZero};
        Some(match (operation, sources) {
            (_, &[a, b]) if let Some(value) = self.scalar_logic(operation, a, b) => {
                (value, NonZero)
            }
            ("not", [_]) => (self.compute(Operation::Not, sources), NonZero),
            ("lshl" | "lshr" | "ashr", &[a, count]) => {
                let shift = match operation {
                    "lshl" => Operation::ShiftLeft,
                    _ => Operation::ShiftRight(int),
                };
                let count = self.bit_position(int, count);
                (self.compute(shift, &[a, count]), NonZero)
            }
            ("bfm", &[length, start]) => {
                let (above, start) = (self.single_bit(int, length), self.bit_position(int, start));
                let ones = self.compute_with(Operation::Subtract, above, 1);
                (self.compute(Operation::ShiftLeft, &[ones, start]), Kept)
            }
            ("bfe", &[a, field]) => {
                let inputs = [a, self.bit_position(int, field), self.bits_of(field, 16, 7)];
                (self.compute(Operation::ExtractField(int), &inputs), NonZero)
            }
            ("bitset0" | "bitset1", &[position, old]) => {
                let bit = self.single_bit(int, position);
                let logic = if operation == "bitset1" {
                    "or"
                } else {
                    "and_not1"
                };
                (self.scalar_logic(logic, old, bit)?, Kept)
            }
            ("brev", [_]) => (self.compute(Operation::ReverseBits(int), sources), Kept),
            ("pack_ll_b32" | "pack_lh_b32" | "pack_hl_b32" | "pack_hh_b32", &[a, b]) => {
                let [low, high] = [(a, 5), (b, 6)].map(|(word, letter)| {
                    let is_high = operation.as_bytes()[letter] == b'h';
                    self.bits_of(word, if is_high { 16 } else { 0 }, 16)
                });
                (self.with_bits(low, 16, 16, high), Kept)
            }
            ("bitreplicate_b64", &[a]) => (self.doubled_bits(a), Kept),
            ("wqm", &[a]) => {
                let quads = self.occupied_quads(a);
                (
                    self.compute_with(Operation::Multiply(Integer::U64), quads, 0xf),
                    NonZero,
                )
            }
            ("quadmask", &[a]) => {
                let a = self.compute(Operation::Extend(int), &[a]);
                let quads = self.occupied_quads(a);
                let steps = [
                    (3, 0x0303_0303_0303_0303),
                    (6, 0x000f_000f_000f_000f),
                    (12, 0x0000_00ff_0000_00ff),
                    (24, 0xffff),
                ];
                (
                    self.smeared(quads, Operation::ShiftRight(Integer::U64), &steps),
                    NonZero,
                )
            }
            _ => return None,
        })
    }

    /// Counts of bits, and positions, which are -1 if there is no such bit.
    fn scalar_search(
        &mut self,
        operation: &str,
        int: Integer,
        sources: &[Value],
    ) -> Option<(Value, Condition)> {
        let &[mut a] = sources else { return None };
        let bits = unsigned(int);
        match operation {
            "bcnt0_i32" | "ff0_i32" => a = self.compute(Operation::Not, &[a]),
            "cls" | "cls_i32" => {
                let sign = self.compute_with(Operation::ShiftRight(int), a, 63);
                a = self.compute(Operation::Xor, &[a, sign]);
            }
            _ => {}
        }
        let searched = match operation {
            "bcnt0_i32" | "bcnt1_i32" => {
                return Some((
                    self.compute(Operation::CountOnes(bits), &[a]),
                    Condition::NonZero,
                ));
            }
            "ctz_i32" | "ff0_i32" => self.compute(Operation::ReverseBits(bits), &[a]),
            "clz_i32" | "cls" | "cls_i32" => a,
            _ => return None,
        };
        let zeros = self.compute(Operation::LeadingZeros(bits), &[searched]);
        let is_missing = self.equals(bits, a, 0);
        Some((
            self.compute(Operation::Or, &[zeros, is_missing]),
            Condition::Kept,
        ))
    }

    /// Modulo the width of an integer.
    fn bit_position(&mut self, int: Integer, position: Value) -> Value {
        self.compute_with(Operation::And, position, u64::from(int.width()) - 1)
    }

    fn single_bit(&mut self, int: Integer, position: Value) -> Value {
        let inputs = [self.number(1), self.bit_position(int, position)];
        self.compute(Operation::ShiftLeft, &inputs)
    }

    /// The lowest bit of each four, set if any of the four is.
    fn occupied_quads(&mut self, mask: Value) -> Value {
        let steps = [(1, u64::MAX), (2, 0x1111_1111_1111_1111)];
        self.smeared(mask, Operation::ShiftRight(Integer::U64), &steps)
    }

    /// Each bit of a word twice.
    fn doubled_bits(&mut self, word: Value) -> Value {
        let word = self.compute(Operation::Extend(Integer::U32), &[word]);
        let steps = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
            (1, u64::MAX),
        ];
        self.smeared(word, Operation::ShiftLeft, &steps)
    }

    /// For each count and mask: adds the bits of a shifted copy, and keeps those of the mask.
    fn smeared(&mut self, value: Value, shift: Operation, steps: &[(u64, u64)]) -> Value {
        steps.iter().fold(value, |value, &(count, mask)| {
            let shifted = self.compute_with(shift, value, count);
            let both = self.compute(Operation::Or, &[value, shifted]);
            self.compute_with(Operation::And, both, mask)
        })
    }
}
