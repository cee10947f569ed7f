//! What an instruction reads and writes.

/// The first of the pair of scalar registers that is `flat_scratch` on gfx9.
pub const FLAT_SCRATCH: u8 = 102;
/// The scalar register `vcc_lo`; `vcc_hi` follows it.
pub const VCC: u8 = 106;
/// The scalar register `m0`, on every generation.
pub const M0: u8 = 124;
/// The scalar register `exec_lo`; `exec_hi` follows it.
pub const EXEC: u8 = 126;

/// A source is read in this order: its location, its `part`, `abs`, then `neg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub location: Location,
    pub ty: Type,
    /// How many 32-bit registers it spans. All of them exist.
    pub registers: u8,
    /// The bits that are read or written. An operand of 16 bits never has [`Part::Whole`].
    /// For a packed source, the element that goes into the result's low element (`op_sel`).
    pub part: Part,
    /// For a packed source, the element that goes into the result's high element (`op_sel_hi`).
    pub high_part: Part,
    /// For a source, how a `part` narrower than the type is widened: never [`Rest::Keep`].
    /// For a result, what becomes of the register's bits outside `part`.
    pub rest: Rest,
    /// Clears the top bit, whatever the type.
    pub abs: bool,
    /// Flips the top bit, whatever the type. For a packed source, that of `part` alone.
    pub neg: bool,
    /// For a packed source, flips the top bit of `high_part`.
    pub neg_high: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// One of 128, which include [`VCC`], [`M0`] and [`EXEC`].
    Scalar(u8),
    Vector(u8),
    /// An AGPR: gfx9's second file of vector registers.
    Accumulator(u8),
    /// An inline constant, a literal or an immediate field, as the bits that registers would hold:
    /// already converted to the operand's type and widened, with nothing above its `registers`.
    Constant(u64),
    /// Reads as zero, and drops what is written.
    Null,
    Special(Special),
}

/// A source that is neither a register nor a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The flat address at which LDS starts. It is meant to be read with 64 bits.
    SharedBase,
    SharedLimit,
    /// The flat address at which scratch memory starts, likewise.
    PrivateBase,
    PrivateLimit,
    /// 1 if VCC is zero.
    VccIsZero,
    /// 1 if EXEC is zero.
    ExecIsZero,
    Scc,
    /// Only for graphics.
    ExitingWave,
    /// Only for graphics.
    LdsDirect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    B16,
    U16,
    I16,
    F16,
    Bf16,
    B32,
    U32,
    I32,
    F32,
    B64,
    U64,
    I64,
    F64,
    /// Two elements in one register.
    PackedU16,
    PackedI16,
    PackedF16,
    PackedBf16,
    /// Two elements in two registers.
    PackedB32,
    PackedF32,
    /// A bit for each lane, in one or two scalar registers.
    Mask,
    /// More than two registers.
    Words,
}

/// Some bits of an operand, counted from its low end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    Byte(u8),
    /// 16 bits.
    Half(u8),
    /// 32 bits, of [`Type::PackedB32`] and [`Type::PackedF32`].
    Word(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rest {
    Zero,
    /// Bits above the part repeat its top bit, and those below it are zero.
    SignExtend,
    Keep,
}

impl Type {
    /// Those of both elements if it is packed. `None` for a mask and for [`Self::Words`].
    pub fn bits(self) -> Option<u32> {
        use Type::*;
        match self {
            B16 | U16 | I16 | F16 | Bf16 => Some(16),
            B32 | U32 | I32 | F32 | PackedU16 | PackedI16 | PackedF16 | PackedBf16 => Some(32),
            B64 | U64 | I64 | F64 | PackedB32 | PackedF32 => Some(64),
            Mask | Words => None,
        }
    }

    /// The type of each element, if it is packed.
    pub fn element(self) -> Option<Self> {
        match self {
            Self::PackedU16 => Some(Self::U16),
            Self::PackedI16 => Some(Self::I16),
            Self::PackedF16 => Some(Self::F16),
            Self::PackedBf16 => Some(Self::Bf16),
            Self::PackedB32 => Some(Self::B32),
            Self::PackedF32 => Some(Self::F32),
            _ => None,
        }
    }

    pub fn is_float(self) -> bool {
        let element = self.element().unwrap_or(self);
        matches!(element, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

impl Operand {
    /// With no modifier: the low half if it has 16 bits, and each element in its place if packed.
    pub fn new(location: Location, ty: Type, registers: u8) -> Self {
        let (part, high_part) = match (ty.element().is_some(), ty.bits()) {
            (true, Some(64)) => (Part::Word(0), Part::Word(1)),
            (true, _) => (Part::Half(0), Part::Half(1)),
            (false, Some(16)) => (Part::Half(0), Part::Whole),
            (false, _) => (Part::Whole, Part::Whole),
        };
        Self {
            location,
            ty,
            registers,
            part,
            high_part,
            rest: Rest::Zero,
            abs: false,
            neg: false,
            neg_high: false,
        }
    }

    pub fn constant(&self) -> Option<u64> {
        match self.location {
            Location::Constant(bits) => Some(bits),
            _ => None,
        }
    }
}
