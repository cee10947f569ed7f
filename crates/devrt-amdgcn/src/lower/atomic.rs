//! Atomic updates, in every kind of memory.

use devrt_simt::{Access, Format, Kind, Order, Scope, Space, Update};

use super::Lowering;
use super::memory::each_address;
use super::registers::M0;
use crate::decode::{Architecture, Instruction, Memory};

impl Lowering<'_> {
    /// For a name that is `atomic_`, an operation and a type.
    pub(super) fn atomic(
        &mut self,
        instruction: &Instruction,
        memory: &Memory,
        operation: &str,
        ty: &str,
    ) -> Option<()> {
        let (base, mut access) = self.aim(memory, if ty.ends_with("64") { 8 } else { 4 })?;
        access.signed = ty.starts_with('i');
        access.overhanging = self.listing.widened_words(self.index).unwrap_or(0) as u8;
        let update = self.update(operation, ty, access.space)?;
        let mut operands = Vec::from_iter(instruction.sources.iter().map(|it| self.read_whole(it)));
        if operation == "cmpswap" {
            operands.reverse();
        }
        let each = operands.chunks_exact(update.operands());
        for (index, (operands, access)) in each.zip(each_address(memory, access)).enumerate() {
            let old =
                (self.code).fetch(Kind::Atomic(update, access), &[&[base], operands].concat());
            if let Some(result) = instruction.results.get(index) {
                self.write_whole(result, old);
            }
        }
        Some(())
    }

    /// `ds_append` and `ds_consume`: moves a counter by one for each active lane.
    pub(super) fn count_lanes(&mut self, instruction: &Instruction, update: Update) -> Option<()> {
        let m0 = self.word(M0);
        let (base, one) = (self.bits_of(m0, 0, 16), self.number(1));
        let access = Access {
            offset: instruction.memory.as_ref()?.offset as u64,
            order: Order::Relaxed,
            scope: Scope::Block,
            ..Access::new(Space::Shared, 4)
        };
        // No other wave of the block runs between two ops of a segment.
        let look = Access {
            is_implicit: true,
            ..access
        };
        let old = self.code.fetch(Kind::Load(look), &[base]);
        self.code.fetch(Kind::Atomic(update, access), &[base, one]);
        self.write(instruction.results.first()?, old);
        Some(())
    }

    fn update(&self, operation: &str, ty: &str, space: Space) -> Option<Update> {
        let format = match ty {
            "f16" => Some(Format::F16),
            "bf16" => Some(Format::Bf16),
            "f32" => Some(Format::F32),
            "f64" => Some(Format::F64),
            _ => None,
        };
        // The adder in this card's cache has no subnormal numbers in single precision.
        let flushes = self.architecture() == Architecture::Gfx90a && space != Space::Shared;
        Some(match (operation, format) {
            ("add", Some(Format::F32)) if flushes => Update::FloatAdd(Format::F32),
            ("add" | "pk_add", Some(format)) => Update::FloatAddUnflushed(format),
            ("min", Some(format)) => Update::FloatMinimum(format),
            ("max", Some(format)) => Update::FloatMaximum(format),
            ("cmpswap", Some(format)) => Update::FloatCompareExchange(format),
            (_, Some(_)) => return None,
            ("add", _) => Update::Add,
            ("sub", _) => Update::Subtract,
            ("rsub", _) => Update::SubtractFrom,
            ("csub", _) => Update::SubtractSaturating,
            ("inc", _) => Update::Increment,
            ("dec", _) => Update::Decrement,
            ("min", _) => Update::Minimum,
            ("max", _) => Update::Maximum,
            ("and", _) => Update::And,
            ("or", _) => Update::Or,
            ("xor", _) => Update::Xor,
            ("mskor", _) => Update::ClearAndSet,
            ("swap" | "swap_2addr", _) => Update::Exchange,
            ("cmpswap", _) => Update::CompareExchange,
            _ => return None,
        })
    }
}
