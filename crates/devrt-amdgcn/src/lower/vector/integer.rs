//! Integer arithmetic. With `clamp`, sums and products saturate.

use devrt_simt::{Integer, Operation, Test, Value};

use super::Alu;

impl Alu<'_, '_> {
    /// Of a product that is wider than its factors, `int` is the type of those.
    pub(super) fn integer(&mut self, name: &str, int: Integer, sources: &[Value]) -> Option<Value> {
        use Operation::*;
        let clamps = self.instruction.clamp;
        let (add, subtract) = match clamps {
            true => (AddSaturating(int), SubtractSaturating(int)),
            false => (Add, Subtract),
        };
        let (min, max, word) = (Minimum(int), Maximum(int), Integer::new(32, int.signed));
        Some(match (name, sources) {
            ("add_nc" | "add", &[a, b]) => self.compute(add, &[b, a]),
            ("sub_nc" | "sub", &[a, b]) | ("subrev_nc", &[b, a]) => self.compute(subtract, &[a, b]),
            ("add3", &[a, b, c]) => self.chain([Add, Add], [a, b, c]),
            ("xad", &[a, b, c]) => self.chain([Xor, Add], [a, b, c]),
            ("lshl_add", &[a, count, c]) => {
                let count = self.compute_with(And, count, if int.width() == 64 { 7 } else { 31 });
                self.chain([ShiftLeft, Add], [a, count, c])
            }
            ("add_lshl", &[a, b, count]) => {
                let count = self.compute_with(And, count, 31);
                self.chain([Add, ShiftLeft], [a, b, count])
            }

            ("mul_lo", &[a, b]) => self.compute(Multiply(int), &[a, b]),
            ("mul_hi", &[a, b]) => self.compute(MultiplyHigh(int), &[a, b]),
            ("mul_u32" | "mul_i32", &[a, b]) => {
                let product = self.compute(Multiply(int), &[a, b]);
                self.clamped_to(word, product)
            }
            ("mul_hi_u32" | "mul_hi_i32", &[a, b]) => {
                let product = self.compute(Multiply(int), &[a, b]);
                self.compute_with(ShiftRight(Integer::U64), product, 32)
            }
            ("mad" | "mad_u32" | "mad_i32", &[a, b, c]) => {
                let result = if name == "mad" { int } else { word };
                let c = self.exact_addend(result, c);
                let sum = self.compute(MultiplyAdd(int), &[a, b, c]);
                self.clamped_to(result, sum)
            }

            ("min", &[a, b]) => self.compute(min, &[a, b]),
            ("max", &[a, b]) => self.compute(max, &[a, b]),
            ("min3", &[a, b, c]) => self.chain([min, min], [a, b, c]),
            ("max3", &[a, b, c]) => self.chain([max, max], [a, b, c]),
            ("minmax", &[a, b, c]) => self.chain([min, max], [a, b, c]),
            ("maxmin", &[a, b, c]) => self.chain([max, min], [a, b, c]),
            ("med3", &[a, b, c]) => {
                let upper = self.chain([max, min], [a, b, c]);
                self.chain([min, max], [a, b, upper])
            }
            ("sat_pk_u8", &[pair]) => {
                let bytes = [0, 16].map(|start| {
                    let (half, to) = (self.field(pair, start, int), Integer::new(8, false));
                    self.compute(Saturate { from: int, to }, &[half])
                });
                self.join(bytes, 8)
            }
            _ => return None,
        })
    }

    /// Gives the result, and the predicate of a carry or borrow.
    pub(super) fn with_carry(&mut self, name: &str, sources: &[Value]) -> Option<[Value; 2]> {
        let (a, b, carry, subtracts) = match (name, sources) {
            ("mad_u64", &[a, b, c]) => return Some(self.wide_unsigned_sum([a, b, c])),
            ("mad_i64", &[a, b, c]) => return Some(self.wide_signed_sum([a, b, c])),
            ("add_co", &[a, b]) => (a, b, None, false),
            ("add_co_ci", &[a, b, carry]) => (a, b, Some(carry), false),
            ("sub_co", &[a, b]) | ("subrev_co", &[b, a]) => (a, b, None, true),
            ("sub_co_ci", &[a, b, borrow]) | ("subrev_co_ci", &[b, a, borrow]) => {
                (a, b, Some(borrow), true)
            }
            _ => return None,
        };
        let (sum, carry) = self.wave.add_with_carry(a, b, carry, subtracts);
        Some([self.clamped_by(carry, sum, subtracts), carry])
    }

    fn wide_unsigned_sum(&mut self, [a, b, c]: [Value; 3]) -> [Value; 2] {
        let sum = self.compute(Operation::MultiplyAdd(Integer::U32), &[a, b, c]);
        let carry = self.wave.holds(Test::Less, Integer::U64, sum, c);
        [self.clamped_by(carry, sum, false), carry]
    }

    /// Its carry is bit 64 of the exact sum, which is the sign.
    fn wide_signed_sum(&mut self, [a, b, c]: [Value; 3]) -> [Value; 2] {
        let product = self.compute(Operation::Multiply(Integer::S32), &[a, b]);
        let saturated = self.compute(Operation::AddSaturating(Integer::S64), &[product, c]);
        let sign = self.compute_with(Operation::ShiftRight(Integer::S64), saturated, 63);
        match self.instruction.clamp {
            true => [saturated, sign],
            false => [
                self.compute(Operation::MultiplyAdd(Integer::S32), &[a, b, c]),
                sign,
            ],
        }
    }

    fn clamped_by(&mut self, carry: Value, sum: Value, subtracts: bool) -> Value {
        if !self.instruction.clamp {
            return sum;
        }
        let limit = self.number(if subtracts { 0 } else { u64::MAX });
        self.select(carry, limit, sum)
    }

    /// A sum that will saturate needs all 64 bits of its terms.
    pub(super) fn exact_addend(&mut self, int: Integer, addend: Value) -> Value {
        match self.instruction.clamp {
            true => self.compute(Operation::Extend(int), &[addend]),
            false => addend,
        }
    }

    pub(super) fn clamped_to(&mut self, to: Integer, exact: Value) -> Value {
        let from = Integer::S64;
        match self.instruction.clamp {
            true => self.compute(Operation::Saturate { from, to }, &[exact]),
            false => exact,
        }
    }

    /// `second(first(a, b), c)`
    pub(super) fn chain(
        &mut self,
        [first, second]: [Operation; 2],
        [a, b, c]: [Value; 3],
    ) -> Value {
        let partial = self.compute(first, &[a, b]);
        self.compute(second, &[partial, c])
    }
}
