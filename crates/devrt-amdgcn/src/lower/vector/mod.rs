//! The vector ALU: what each lane computes from its operands.
//!
//! An instruction's name is an operation and a type, such as `add_nc` and `u32`, and each operation
//! is written once for all its types. Its encoding matters only to how operands are read and written.
//!
//! Invariant: every source is read before any result is written.

mod bits;
mod compare;
mod convert;
mod float;
mod idioms;
mod integer;
mod lanes;
mod mode;
mod parts;
mod recent;
mod sums;

use devrt_simt::{Format, Integer, Operation, Value};
use smallvec::{SmallVec, smallvec};

use super::Lowering;
use crate::decode::{Instruction, Operand};
pub use recent::Recent;

type Values = SmallVec<[Value; 4]>;

/// Lowers one instruction, or one half of a dual one.
struct Alu<'a, 'l> {
    wave: &'a mut Lowering<'l>,
    instruction: &'a Instruction,
    /// The predicate of the lanes that get a result, if that is not all active ones.
    enabled: Option<Value>,
}

/// What the last word of a name says.
#[derive(Clone, Copy, PartialEq)]
enum Numeric {
    Integer(Integer),
    Float(Format),
}

impl Numeric {
    fn named(word: &str) -> Option<Self> {
        Some(match (word, word.split_at_checked(1)?) {
            ("f16", _) => Self::Float(Format::F16),
            ("bf16", _) => Self::Float(Format::Bf16),
            ("f32", _) => Self::Float(Format::F32),
            ("f64", _) => Self::Float(Format::F64),
            (_, (kind @ ("b" | "u" | "i"), width)) => {
                Self::Integer(Integer::new(width.parse().ok()?, kind == "i"))
            }
            _ => return None,
        })
    }
}

impl Lowering<'_> {
    /// `None` if the instruction is unknown.
    pub(super) fn vector(&mut self, instruction: &Instruction) -> Option<()> {
        if Alu::new(self, instruction)
            .moves_between_registers()
            .is_some()
        {
            return Some(());
        }
        let mut writes = SmallVec::<[(Operand, Value); 2]>::new();
        for half in std::iter::once(instruction).chain(instruction.partner.as_deref()) {
            let mut alu = Alu::new(self, half);
            let values = alu.results().filter(|it| it.len() == half.results.len())?;
            for (result, value) in half.results.iter().zip(values) {
                // The halves of one register that `v_swap_b16` exchanges make one write.
                let earlier = writes.iter().find(|it| it.0.location == result.location);
                let placed = alu.place(result, value, earlier.map(|it| it.1));
                writes.push((*result, placed));
            }
        }
        for (result, value) in writes {
            Alu::new(self, instruction).write(&result, value);
        }
        Some(())
    }
}

impl<'a, 'l> Alu<'a, 'l> {
    fn new(wave: &'a mut Lowering<'l>, instruction: &'a Instruction) -> Self {
        Self {
            wave,
            instruction,
            enabled: None,
        }
    }

    fn results(&mut self) -> Option<Values> {
        let name = self.instruction.name.strip_prefix("v_")?;
        let registers = self.registers()?;
        if let Some(name) = name.strip_prefix("pk_") {
            return Some(smallvec![self.packed(name, &registers)?]);
        }
        if name.starts_with("dot") {
            return Some(smallvec![self.dot(name, &registers)?]);
        }
        let operands = self.instruction.sources.iter().zip(registers);
        let sources: Values = operands
            .map(|(operand, bits)| self.source(operand, bits))
            .collect();
        if let Some(name) = name.strip_prefix("cmp_") {
            let holds = self.compare(name, &sources)?;
            return Some(smallvec![holds; self.instruction.results.len()]);
        }
        let values = match (name.rsplit_once('_')?, self.instruction.results.len()) {
            (("swap", _), _) => return Some(sources),
            (("div_scale", ty), 2) => self.scale_for_division(Numeric::named(ty)?, &sources)?,
            ((operation, _), 2) => self.with_carry(operation, &sources)?,
            _ => return Some(smallvec![self.single(name, &sources)?]),
        };
        Some(SmallVec::from_slice(&values))
    }

    fn single(&mut self, name: &str, sources: &[Value]) -> Option<Value> {
        if let Some(name) = name.strip_prefix("cvt_") {
            return self.convert(name, sources);
        }
        let (operation, ty) = name.rsplit_once('_')?;
        match Numeric::named(ty)? {
            Numeric::Float(format) => self.float(operation, format, sources),
            Numeric::Integer(int) => (self.integer(operation, int, sources))
                .or_else(|| self.bitwise(operation, int, sources))
                .or_else(|| self.sum_of_differences(operation, int, sources))
                .or_else(|| self.across_lanes(operation, sources)),
        }
    }

    fn packed(&mut self, name: &str, registers: &[Value]) -> Option<Value> {
        let operands = self.instruction.sources.iter().zip(registers);
        let (lows, highs): (Values, Values) = operands
            .map(|(operand, &bits)| <(_, _)>::from(self.elements(operand, bits)))
            .unzip();
        let halves = match (name, &lows[..]) {
            ("mov_b32", &[a, b]) => [a, b],
            _ => [self.single(name, &lows)?, self.single(name, &highs)?],
        };
        Some(self.join(halves, self.instruction.results.first()?.ty.bits()? / 2))
    }

    fn compute_with(&mut self, operation: Operation, a: Value, b: u64) -> Value {
        let b = self.number(b);
        self.compute(operation, &[a, b])
    }

    fn number(&mut self, bits: u64) -> Value {
        self.wave.number(bits)
    }

    fn select(&mut self, predicate: Value, if_true: Value, if_false: Value) -> Value {
        self.wave.choose(predicate, if_true, if_false)
    }
}
