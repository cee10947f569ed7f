//! A decoded instruction.

use smallvec::SmallVec;

use super::Operand;

/// One instruction, with every register operand spelled out but for SCC, EXEC and M0 where its
/// meaning implies them.
///
/// Its `name` is the mnemonic that gfx11 has for the operation, or gfx9's if gfx11 has none.
/// Instructions that differ only in where their operands come from share a name:
///
/// | Mnemonics | Name | Operands |
/// |---|---|---|
/// | `v_fmac`, `v_fmamk`, `v_fmaak` | `v_fma` | Three sources; likewise `v_mad`, `v_pk_fma`, `v_dot` |
/// | `v_cmpx` | `v_cmp` | Each result gets the mask, and the last is EXEC |
/// | `s_movk`, `s_cmovk`, `s_addk`, `s_mulk`, `s_cmpk` | `s_mov_b32` and so on | As theirs |
/// | `v_accvgpr_read`, `_write`, `_mov` | `v_mov_b32` | |
/// | `v_dual_` | `v_` | See [`Self::partner`] |
/// | Loads, stores and atomics of any [`Segment`] | `load_u8`, `store_b64`, `atomic_add_u32` | See [`Memory`] |
///
/// A carry out, and the mask of `v_div_scale`, is the second result. A carry in, and the mask of
/// `v_cndmask` and `v_div_fmas`, is the last source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub name: &'static str,
    /// What LLVM calls it on its own architecture, without a suffix such as `_e32`.
    pub mnemonic: &'static str,
    pub encoding: Encoding,
    /// In bytes, with any literal.
    pub size: u8,
    pub results: SmallVec<[Operand; 2]>,
    /// An immediate field is a constant here; a branch's is sign-extended to 32 bits.
    pub sources: SmallVec<[Operand; 4]>,
    /// Limits a float result to 0..=1, and saturates an integer.
    pub clamp: bool,
    /// Applies to a float result, before `clamp`.
    pub scale: Scale,
    /// Bits that modify no operand: `op_sel` of `v_permlane16_b32` and its twin, or those that
    /// make each source of `v_dot4_i32_iu8` and its twin signed.
    pub op_sel: u8,
    pub dpp: Option<Dpp>,
    pub memory: Option<Box<Memory>>,
    /// The second half of a dual instruction. Both halves read before either writes.
    pub partner: Option<Box<Instruction>>,
}

/// The formats of AMD's manuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    /// One of the three above, with a word of sub-register selects.
    Sdwa,
    Vop3,
    Vop3p,
    Vopd,
    Ds,
    /// Also `global_` and `scratch_`.
    Flat,
    Mubuf,
    /// Matrix, image, typed buffer, export and interpolation instructions, and others that no C
    /// program holds. They have a name and a size, but no operands.
    Opaque,
}

/// The output modifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    #[default]
    One,
    Two,
    Four,
    Half,
}

/// The first source comes from another lane. A row is 16 lanes, and a bank 4 lanes of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    pub permutation: Permutation,
    /// A bit for each row that is written.
    pub row_mask: u8,
    /// A bit for each bank that is written.
    pub bank_mask: u8,
    /// A lane with no valid lane to read from reads zero. Otherwise it is not written.
    pub bound_control: bool,
    /// An inactive lane is valid to read from.
    pub fetch_inactive: bool,
}

/// Which lane each lane reads. A shift to the left reads from higher lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permutation {
    /// Two bits for each lane of four.
    Quad(u8),
    /// Three bits for each lane of eight.
    Eight(u32),
    RowShiftLeft(u8),
    RowShiftRight(u8),
    RowRotateRight(u8),
    /// By one lane, as are the next three.
    WaveShiftLeft,
    WaveRotateLeft,
    WaveShiftRight,
    WaveRotateRight,
    RowMirror,
    RowHalfMirror,
    /// Lane 15 of each row goes to the next row.
    Broadcast15,
    /// Lane 31 goes to rows 2 and 3.
    Broadcast31,
    /// That lane of the row: `row_share` and `row_newbcast`.
    RowShare(u8),
    RowXor(u8),
}

/// The address and cache bits of a memory instruction, cache controls and `ds_` permutes included.
///
/// What is loaded is the instruction's result, and an atomic has one only if it returns a value.
/// What is stored is its source. `atomic_cmpswap` has two: the new value, then the one compared.
/// A `_2addr` instruction has a result or source for each address. A `_d16` load's result, and a
/// `_d16_hi` store's source, has the [`Part`](super::Part) that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub segment: Segment,
    /// Each lane's own term. It has 64 bits for `flat_`, and for `global_` without a `scalar`.
    pub vector: Option<Operand>,
    /// The base of `s_load`, `global_` (64 bits) and `scratch_` (32), or a buffer's descriptor.
    pub scalar: Option<Operand>,
    /// Of `s_load` and `buffer_`.
    pub scalar_offset: Option<Operand>,
    /// Of `buffer_` with `idxen`.
    pub index: Option<Operand>,
    /// In bytes. For `ds_swizzle_b32`, the pattern.
    pub offset: i32,
    /// In bytes, of the second address of a `_2addr` instruction.
    pub second_offset: i32,
    pub cache: Cache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// `s_load`: global memory, once for the wave.
    Scalar,
    /// `s_buffer_load`.
    ScalarBuffer,
    /// `ds_`.
    Lds,
    Flat,
    Global,
    Scratch,
    Buffer,
}

/// The cache bits. gfx942 calls `glc` `sc0`, `slc` `nt`, and `scc` `sc1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cache {
    pub glc: bool,
    pub slc: bool,
    /// Only on gfx11.
    pub dlc: bool,
    /// Only on gfx9.
    pub scc: bool,
}

impl Instruction {
    /// Where a branch or `s_call_b64` at `address` leads.
    pub fn target(&self, address: u64) -> Option<u64> {
        let is_relative = match self.encoding {
            Encoding::Sopp => self.name == "s_branch" || self.name.starts_with("s_cbranch"),
            Encoding::Sopk => self.name == "s_call_b64",
            _ => false,
        };
        let words = self.sources.last().filter(|_| is_relative)?.constant()? as i16;
        Some(address.wrapping_add_signed(4 + 4 * i64::from(words)))
    }
}
