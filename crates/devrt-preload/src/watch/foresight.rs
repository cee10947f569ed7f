//! Works out what general registers will hold a few instructions after a trap.
//!
//! It knows just enough instructions for a format's address and for the other half of `a && b`.

use iced_x86::{Instruction, Mnemonic, OpKind, Register};
use libc::{REG_EFL, ucontext_t};

use super::access::general_register;
use super::trap::register;

pub type Peek<'a> = &'a mut dyn FnMut(u64) -> Option<u64>;

pub struct Foresight<'a> {
    context: &'a ucontext_t,
    /// By their full names, the latest last. With a value is how many of its bytes are known.
    written: Vec<(Register, Option<(u64, usize)>)>,
    is_equal: Option<bool>,
    has_stored: bool,
}

impl<'a> Foresight<'a> {
    pub fn new(context: &'a ucontext_t) -> Self {
        const ZERO_FLAG: u64 = 0x40;
        Self {
            context,
            written: Vec::new(),
            is_equal: Some(register(context, REG_EFL) & ZERO_FLAG != 0),
            has_stored: false,
        }
    }

    pub fn is_overwritten(&self, name: Register) -> bool {
        (self.written.iter()).any(|it| it.0 == name.full_register())
    }

    pub fn value(&self, name: Register) -> Option<u64> {
        use Register::{AH, BH, CH, DH};
        let full = name.full_register();
        let (value, bytes) = match self.written.iter().rfind(|it| it.0 == full) {
            Some(&(_, value)) => value?,
            None => (general_register(self.context, full)?, 8),
        };
        (name.size() <= bytes && ![AH, BH, CH, DH].contains(&name)).then(|| cut(value, name.size()))
    }

    pub fn operand(&self, instruction: &Instruction, index: u32, peek: Peek) -> Option<u64> {
        (index < instruction.op_count()).then_some(())?;
        match instruction.op_kind(index) {
            OpKind::Register => self.value(instruction.op_register(index)),
            OpKind::Memory if self.has_stored => None,
            OpKind::Memory => {
                let word = peek(self.address(instruction, index)?)?;
                Some(cut(word, instruction.memory_size().size()))
            }
            _ => instruction.try_immediate(index).ok(),
        }
    }

    fn address(&self, instruction: &Instruction, index: u32) -> Option<u64> {
        instruction.virtual_address(index, 0, |name, _, _| match name {
            Register::DS | Register::SS => Some(0),
            _ => self.value(name),
        })
    }

    /// Goes past an instruction that writes these registers, and perhaps memory.
    pub fn pass(
        &mut self,
        instruction: &Instruction,
        written: &[Register],
        stores: bool,
        peek: Peek,
    ) {
        let mut operand = |index| self.operand(instruction, index, peek);
        let target = instruction.op0_register();
        let (result, is_equal) = match instruction.mnemonic() {
            Mnemonic::Mov | Mnemonic::Movzx => (operand(1), None),
            Mnemonic::Lea => (self.address(instruction, 1), None),
            Mnemonic::Xor if target == instruction.op1_register() => (Some(0), Some(true)),
            Mnemonic::Sete => (self.is_equal.map(u64::from), None),
            Mnemonic::Setne => (self.is_equal.map(|it| u64::from(!it)), None),
            Mnemonic::Test => (None, operand(0).zip(operand(1)).map(|(a, b)| a & b == 0)),
            // A negative constant is wider than its other operand.
            Mnemonic::Cmp => {
                let operands = operand(0).zip(operand(1).filter(|&it| it as i64 >= 0));
                (None, operands.map(|(a, b)| a == b))
            }
            _ => (None, None),
        };
        if instruction.rflags_modified() != 0 {
            self.is_equal = is_equal;
        }
        self.has_stored |= stores;
        // A write of four bytes clears the other four.
        let bytes = if target.size() == 4 { 8 } else { target.size() };
        let result = result.filter(|_| target.is_gpr());
        for &name in written {
            let value = result.filter(|_| name == target.full_register());
            (self.written).push((name, value.map(|it| (cut(it, target.size()), bytes))));
        }
    }
}

fn cut(value: u64, bytes: usize) -> u64 {
    value & u64::MAX >> (64 - 8 * bytes.clamp(1, 8))
}
