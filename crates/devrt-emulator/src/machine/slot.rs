//! How an op names a register.

use crate::value::Values;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    /// The registers of the current call. In wave code, the vectors of the file.
    Frame,
    /// Registers that hold nothing from one segment to the next, so that all calls share them.
    Transient,
    Constant,
    /// In wave code: one for all tiles. Each always has a uniform line.
    Scalar,
}

/// Where an operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub bank: Bank,
    byte_offset: u32,
}

impl Slot {
    /// Each function has this one, so it may be read.
    pub const UNUSED: Self = Self::new(Bank::Transient, 0);

    /// The verifier keeps indices small enough.
    pub const fn new(bank: Bank, index: usize) -> Self {
        Self {
            bank,
            byte_offset: (index * size_of::<Values>()) as u32,
        }
    }

    #[inline(always)]
    pub fn byte_offset(self) -> usize {
        self.byte_offset as usize
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.byte_offset() / size_of::<Values>()
    }
}
