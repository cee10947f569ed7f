//! Atomic updates, in every kind of memory.

use devrt_simt::{Format, Kind, Space, Update};

use super::Lowering;
use super::memory::each_address;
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
            (_, Some(_)) => return None,
            ("add", _) => Update::Add,
            ("sub", _) => Update::Subtract,
            ("inc", _) => Update::Increment,
            ("dec", _) => Update::Decrement,
            ("min", _) => Update::Minimum,
            ("max", _) => Update::Maximum,
            ("and", _) => Update::And,
            ("or", _) => Update::Or,
            ("xor", _) => Update::Xor,
            ("swap" | "swap_2addr", _) => Update::Exchange,
            ("cmpswap", _) => Update::CompareExchange,
            _ => return None,
        })
    }
}
