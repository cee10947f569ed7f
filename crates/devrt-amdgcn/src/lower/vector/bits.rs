//! Moves, logic, shifts and bit fields. A count of bits wraps at the width of its operand.

use devrt_simt::{Integer, Operation, Value};

use super::Alu;

impl Alu<'_, '_> {
    pub(super) fn bitwise(&mut self, name: &str, int: Integer, sources: &[Value]) -> Option<Value> {
        use Operation::*;
        let wrapped =
            |this: &mut Self, count| this.compute_with(And, count, u64::from(int.width()) - 1);
        Some(match (name, sources) {
            ("mov", &[a]) => a,
            ("cndmask", &[a, b, predicate]) => self.compute(Select, &[b, a, predicate]),
            ("not", &[a]) => self.compute(Not, &[a]),
            // A constant or scalar operand is the first, and `And` keeps lines if it is the second.
            ("and", &[a, b]) if self.instruction.sources[1].constant().is_none() => {
                self.compute(And, &[b, a])
            }
            ("and", &[a, b]) => self.compute(And, &[a, b]),
            ("or", &[a, b]) => self.compute(Or, &[b, a]),
            ("xor", &[a, b]) => self.compute(Xor, &[b, a]),
            ("xnor", &[a, b]) => {
                let different = self.compute(Xor, &[a, b]);
                self.compute(Not, &[different])
            }
            ("or3", &[a, b, c]) => self.chain([Or, Or], [a, b, c]),
            ("xor3", &[a, b, c]) => self.chain([Xor, Xor], [a, b, c]),
            ("and_or", &[a, b, c]) => self.chain([And, Or], [a, b, c]),
            ("bfi", &[mask, a, b]) => self.select(mask, a, b),

            ("lshlrev" | "lshrrev" | "ashrrev", &[count, a]) => {
                let count = wrapped(self, count);
                let shift = if name == "lshlrev" {
                    ShiftLeft
                } else {
                    ShiftRight(int)
                };
                self.compute(shift, &[a, count])
            }
            ("lshl_or", &[a, count, c]) => {
                let count = wrapped(self, count);
                self.chain([ShiftLeft, Or], [a, count, c])
            }
            ("alignbit" | "alignbyte", &[high, low, count]) => {
                let count =
                    self.compute_with(ShiftLeft, count, if name == "alignbit" { 0 } else { 3 });
                let count = wrapped(self, count);
                self.chain([JoinWords, ShiftRight(Integer::U64)], [low, high, count])
            }
            ("bfe", &[a, start, length]) => {
                let (start, length) = (wrapped(self, start), wrapped(self, length));
                match [start, length].map(|value| self.wave.known(value)) {
                    [Some(start), Some(length @ 1..)] => {
                        self.field(a, start as u32, Integer::new(length as u32, int.signed))
                    }
                    _ => self.compute(ExtractField(int), &[a, start, length]),
                }
            }
            ("bfm", &[length, start]) => {
                let (start, length) = (wrapped(self, start), wrapped(self, length));
                let ones = self.ones_below(length);
                self.compute(ShiftLeft, &[ones, start])
            }
            ("perm", &[high, low, selector]) => self.compute(PickBytes, &[low, high, selector]),
            ("bfrev", &[a]) => self.compute(ReverseBits(int), &[a]),

            ("bcnt_u32", &[a, b]) => {
                let count = self.compute(CountOnes(int), &[a]);
                self.compute(Add, &[count, b])
            }
            ("clz_i32", &[a]) => self.leading_zeros(a),
            ("ctz_i32", &[a]) => {
                let reversed = self.compute(ReverseBits(int), &[a]);
                self.leading_zeros(reversed)
            }
            ("cls", &[a]) => {
                let sign = self.compute_with(ShiftRight(int), a, 31);
                let unlike_sign = self.compute(Xor, &[a, sign]);
                self.leading_zeros(unlike_sign)
            }
            _ => return None,
        })
    }

    pub(super) fn ones_below(&mut self, position: Value) -> Value {
        let ones = self.number(u64::MAX);
        let above = self.compute(Operation::ShiftLeft, &[ones, position]);
        self.compute(Operation::Not, &[above])
    }

    /// -1 for zero.
    fn leading_zeros(&mut self, word: Value) -> Value {
        let count = self.compute(Operation::LeadingZeros(Integer::U32), &[word]);
        let is_zero = self.wave.equals(Integer::U32, word, 0);
        self.compute(Operation::Or, &[count, is_zero])
    }
}
