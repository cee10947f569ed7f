//! Finds the rows of an instruction's operands.

use devrt_ptx::{Operand, Symbol, Type};

use super::Decoder;
use crate::FaultKind;
use crate::code::{Handler, Slot};
use crate::exec::vectorised;
use crate::row::Value;

impl Decoder<'_> {
    /// The usual instruction: a destination, then sources of these types, and one op.
    pub(super) fn apply(&mut self, run: Handler, types: &[Type]) -> Option<()> {
        let inputs = self.sources(types)?;
        let value = self.code.compute(run, &inputs);
        self.set_result(value)
    }

    /// All operands but the first, which must be as many as `types`.
    pub(super) fn sources(&mut self, types: &[Type]) -> Option<Vec<Slot>> {
        let operands = self
            .operands
            .get(1..)
            .filter(|rest| rest.len() == types.len())?;
        operands
            .iter()
            .zip(types)
            .map(|(operand, &ty)| self.source(operand, ty))
            .collect()
    }

    /// Assigns the first operand.
    pub(super) fn set_result(&mut self, value: Slot) -> Option<()> {
        let register = self.destination(self.operands.first()?)?;
        self.code.assign(register, value);
        Some(())
    }

    pub(super) fn source(&mut self, operand: &Operand, ty: Type) -> Option<Slot> {
        let bits = match (operand, ty) {
            (Operand::Register(id), _) => return Some(Slot::register(id.0)),
            (Operand::Not(id), _) => return Some(self.not(Slot::register(id.0))),
            (Operand::Special(name), _) => return self.special_register(name),
            (&Operand::Symbol(symbol, offset), _) => {
                self.symbol(symbol, false).wrapping_add_signed(offset)
            }
            (&Operand::Local(id, offset), _) => return self.local_address(id, offset),
            (Operand::Vector(one), _) if one.len() == 1 => return self.source(&one[0], ty),
            (&Operand::Integer(value), Type::Pred) => (value != 0).bits(),
            (&Operand::Integer(value), Type::F32) => (value as f32).bits(),
            (&Operand::Integer(value), Type::F64) => (value as f64).bits(),
            (&Operand::Integer(value), _) => value.bits(),
            (&Operand::F32(bits), Type::F64) => f64::from(f32::from_bits(bits)).bits(),
            (&Operand::F32(bits), _) => bits.into(),
            (&Operand::F64(bits), _) if ty.size() == 4 => (f64::from_bits(bits) as f32).bits(),
            (&Operand::F64(bits), _) => bits,
            _ => return None,
        };
        Some(self.code.constant(bits))
    }

    pub(super) fn destination(&mut self, operand: &Operand) -> Option<Slot> {
        match operand {
            Operand::Register(id) => Some(Slot::register(id.0)),
            Operand::Sink => Some(self.code.temporary()),
            Operand::Vector(one) if one.len() == 1 => self.destination(&one[0]),
            _ => None,
        }
    }

    /// The one or two registers of `d` or `d|p`.
    pub(super) fn destinations(&mut self, operand: &Operand) -> Option<Vec<Slot>> {
        match operand {
            Operand::Pair(both) => both.iter().map(|part| self.destination(part)).collect(),
            _ => Some(vec![self.destination(operand)?]),
        }
    }

    /// The size of a register operand, which may be more than its instruction's type.
    pub(super) fn register_size(&self, operand: &Operand) -> Option<u64> {
        let Operand::Register(id) = operand else {
            return None;
        };
        Some(self.function.registers[id.0].size())
    }

    /// A symbol's address. Using one that nothing defines is a fault.
    pub(super) fn symbol(&mut self, symbol: Symbol, generic: bool) -> u64 {
        let address = self.image.address(symbol, generic);
        if let (None, Symbol::Variable(id)) = (address, symbol) {
            let name = &self.image.program.variables[id.0].name;
            let message =
                format!("the variable `{name}` is not defined, or is too large for its memory");
            self.code.fail(FaultKind::Unsupported, message);
        }
        address.unwrap_or(0)
    }

    pub(super) fn not(&mut self, value: Slot) -> Slot {
        self.code.compute(vectorised(|[a]| !a), &[value])
    }

    pub(super) fn plus(&mut self, value: Slot, amount: u64) -> Slot {
        match self.code.value_of(value) {
            _ if amount == 0 => value,
            Some(known) => self.code.constant(known.wrapping_add(amount)),
            None => self
                .code
                .compute(vectorised(move |[a]| a.wrapping_add(amount)), &[value]),
        }
    }

    /// The bits from `shift` upwards.
    pub(super) fn shifted_down(&mut self, value: Slot, shift: u32) -> Slot {
        match shift {
            0 => value,
            _ => self
                .code
                .compute(vectorised(move |[a]| a >> shift), &[value]),
        }
    }

    /// `whole`, with `width` bits from `shift` upwards replaced by the lowest of `part`.
    pub(super) fn with_field(&mut self, whole: Slot, part: Slot, shift: u32, width: u32) -> Slot {
        let field = crate::row::low_bits(width) << shift;
        let insert = vectorised(move |[whole, part]| whole & !field | part << shift & field);
        self.code.compute(insert, &[whole, part])
    }
}

/// The elements of `{a, b}`, or else the operand alone.
pub fn elements(operand: &Operand) -> &[Operand] {
    match operand {
        Operand::Vector(elements) => elements,
        single => std::slice::from_ref(single),
    }
}
