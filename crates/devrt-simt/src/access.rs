//! What a load, a store or an atomic says about the memory that it uses.

use crate::number::{Format, Integer, Round, Scalar};
use crate::operation::Operation;

/// One access by each active lane. A vector is one access, and is aligned as a whole.
///
/// The address is the op's first input, plus its second if there is a `scale`, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub space: Space,
    pub offset: u64,
    pub scale: Option<Scale>,
    /// The bytes of one element: 1, 2, 4 or 8, or 16 for an atomic.
    pub size: u8,
    /// 1, 2, 4 or 8. In wave code, any number up to 8.
    pub elements: u8,
    /// Whether a load fills the rest of its register with the sign.
    pub signed: bool,
    pub order: Order,
    /// For a plain access in wave code: the widest at which it may have been atomic in the source.
    pub scope: Scope,
    /// The elements that are left alone, a bit for each. Compilers round a vector up to a power of
    /// two, so those that a program does not use may be nowhere.
    pub skipped: u8,
    /// The elements of which only the first byte must be in bounds. Compilers make an atomic on
    /// one or two bytes from a load and an atomic on the word around them, and widen the load of
    /// an array's end.
    pub overhanging: u8,
    /// Whether it only serves some other instruction, and so is not counted as the program's.
    pub is_implicit: bool,
}

/// Only shared memory has addresses of its own, since compilers keep those in 32 bits. In every
/// other space an address is the generic one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Constant,
    Shared,
    Local,
    Parameter,
}

/// How an index is added to an address: extended to 64 bits, and shifted left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub index: Integer,
    /// Less than 64.
    pub shift: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// No other thread may use the memory at the same time.
    Plain,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// The threads that an [`Order`] holds among, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Thread,
    Block,
    Cluster,
    Device,
    System,
}

impl Access {
    /// A plain access to one element.
    pub fn new(space: Space, size: u8) -> Self {
        Self {
            space,
            offset: 0,
            scale: None,
            size,
            elements: 1,
            signed: false,
            order: Order::Plain,
            scope: Scope::Thread,
            skipped: 0,
            overhanging: 0,
            is_implicit: false,
        }
    }

    /// Of the whole vector.
    #[inline]
    pub fn bytes(&self) -> u64 {
        u64::from(self.size) * u64::from(self.elements)
    }

    /// How many of its op's inputs make up the address.
    pub fn address_inputs(&self) -> usize {
        1 + usize::from(self.scale.is_some())
    }

    /// The registers that its elements fill.
    pub fn words(&self) -> usize {
        usize::from(self.elements) * usize::from(self.size).div_ceil(8)
    }
}

/// What an atomic makes of the old value. The access says whether integers are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Add,
    Subtract,
    /// Subtracts it from the operand.
    SubtractFrom,
    /// Stops at zero.
    SubtractSaturating,
    /// Wraps to zero after the operand.
    Increment,
    /// Wraps to the operand after zero.
    Decrement,
    Minimum,
    Maximum,
    And,
    Or,
    Xor,
    /// Clears the bits of the first operand, and sets those of the second.
    ClearAndSet,
    Exchange,
    /// The operands are the expected value and the new one.
    CompareExchange,
    /// Adds both halves of an element that holds two numbers. In global memory, and only there,
    /// single precision flushes subnormal numbers.
    FloatAdd(Format),
    /// The same, but nothing is flushed.
    FloatAddUnflushed(Format),
    /// With -0 below +0. One NaN gives the other number.
    FloatMinimum(Format),
    FloatMaximum(Format),
    /// Compares numbers rather than bits, so the zeros are equal and a NaN equals nothing.
    FloatCompareExchange(Format),
}

impl Update {
    pub fn operands(self) -> usize {
        match self {
            Self::CompareExchange | Self::FloatCompareExchange(_) | Self::ClearAndSet => 2,
            _ => 1,
        }
    }

    /// The new value of an element of up to 8 bytes, which is an `int` or as wide as one.
    #[inline(always)]
    pub fn apply(self, int: Integer, old: u64, [b, c]: [u64; 2], is_global: bool) -> u64 {
        let b = b & int.mask();
        let new = match self {
            Self::Add => old.wrapping_add(b),
            Self::Subtract => old.wrapping_sub(b),
            Self::SubtractFrom => b.wrapping_sub(old),
            Self::SubtractSaturating => old.saturating_sub(b),
            Self::Increment if old >= b => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > b => b,
            Self::Decrement => old - 1,
            Self::Minimum => int.read(old).min(int.read(b)) as u64,
            Self::Maximum => int.read(old).max(int.read(b)) as u64,
            Self::And => old & b,
            Self::Or => old | b,
            Self::Xor => old ^ b,
            Self::ClearAndSet => old & !b | c,
            Self::Exchange => b,
            Self::CompareExchange if old == b => c,
            Self::FloatCompareExchange(format) if format.widen(old) == format.widen(b) => c,
            Self::CompareExchange | Self::FloatCompareExchange(_) => old,
            Self::FloatAdd(Format::F64) | Self::FloatAddUnflushed(Format::F64) => {
                (f64::read(old) + f64::read(b)).bits()
            }
            Self::FloatAddUnflushed(Format::F32) => (f32::read(old) + f32::read(b)).bits(),
            Self::FloatMinimum(format) | Self::FloatMaximum(format) => Operation::FloatExtreme {
                format,
                greater: matches!(self, Self::FloatMaximum(_)),
                keeps_nan: false,
            }
            .evaluate([old, b, 0, 0]),
            Self::FloatAdd(format @ Format::F32) => {
                let flush = |bits| if is_global { format.flush(bits) } else { bits };
                flush((f32::read(flush(old)) + f32::read(flush(b))).bits())
            }
            Self::FloatAdd(format) | Self::FloatAddUnflushed(format) => {
                let add = |a, b| format.add(a, b, Round::NearestTiesToEven);
                add(old, b) | add(old >> 16, b >> 16) << 16
            }
        };
        new & int.mask()
    }
}
