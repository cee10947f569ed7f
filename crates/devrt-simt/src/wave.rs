//! Wave code: functions for a card whose warps, or *waves*, have one program counter.
//!
//! A [`Body`](crate::Body) with a [`RegisterFile`] is wave code. It differs from other code thus:
//!
//! - **Lanes.** All lanes of a wave move together, also those of a partial wave that are no thread.
//!   Which are *active* is data: [`Lanes::Activate`] sets it and [`Query::ActiveLanes`] reads it. A
//!   kernel starts with its threads active. No lane need be active.
//! - **Registers.** Those of the file are shared by all calls, so calls and returns have no
//!   arguments. Each holds a *word* of 32 bits, and a read gives anything above that. Any other
//!   register is a temporary: it has 64 bits, and is written before it is read in each segment. It
//!   holds something only in the lanes that were active then.
//! - **Pairs.** 64 bits are read as `JoinWords(low, high)`, and written as a copy to `low` and
//!   `ShiftRight(U64)` by 32 to `high`. [`optimise`](crate::optimise) makes them whole again.
//! - **Scalars** are the same in all lanes: constants, the file's scalar registers, queries but
//!   for the lane and the thread index, what [`Lanes`] says, and temporaries that are computed from
//!   scalars alone. An op that writes a scalar acts whichever lanes are active, and must read only
//!   scalars. Other ops act on the active lanes.
//! - **Endings** are jumps, branches, switches, calls, returns, exits, and [`Barrier::Sync`] for all
//!   threads. They read only scalars and act for the whole wave, as do fences, sleeps and traps. A
//!   tail call is a call and then a return.
//! - **Accesses** have 1 to 8 elements, and only atomics need be aligned. A load into the file's
//!   scalar registers, or into temporaries from [`Builder::scalar`](crate::Builder::scalar), is one
//!   access for the whole wave. Several words are best given as elements of 4 bytes.
//! - **Memory.** [`Space::Shared`] is one block, and [`Space::Local`] is each lane's *scratch*. Both
//!   are addressed from 0, by the low word of the input plus the offset, with no scale. Generic
//!   addresses reach them from [`Constant::SharedStart`] and [`Constant::ScratchStart`], which are
//!   multiples of 2³² and the same in all threads. [`Kind::Pop`] takes a scalar address of scratch,
//!   and says that the bytes from there on hold nothing any more, as after a call.
//! - There is no transfer, push, `IsIn`, `LocalAddress` or `StackTop`.
//!
//! [`Query::ActiveLanes`]: crate::Query::ActiveLanes
//! [`Barrier::Sync`]: crate::Barrier::Sync
//! [`Space::Shared`]: crate::Space::Shared
//! [`Space::Local`]: crate::Space::Local
//! [`Constant::SharedStart`]: crate::Constant::SharedStart
//! [`Constant::ScratchStart`]: crate::Constant::ScratchStart
//! [`Kind::Pop`]: crate::Kind::Pop

use crate::body::{Body, Kind, Op, Query, Register};

/// The machine's registers, which are the lowest of a body: first the scalars, then the vectors.
/// They hold anything when a kernel starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegisterFile {
    pub scalars: u32,
    pub vectors: u32,
    /// Those that carry nothing into a call or out of one, such as condition codes. A callee that
    /// does not write one still keeps it.
    pub unpassed: Vec<Register>,
}

impl RegisterFile {
    /// The most registers in one.
    pub const LIMIT: usize = 1024;

    pub fn registers(&self) -> usize {
        self.scalars as usize + self.vectors as usize
    }
}

/// Some registers of a file, by their indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; RegisterFile::LIMIT / 64]);

impl RegisterSet {
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        self.0[index / 64] &= !(1 << (index % 64));
    }

    #[inline]
    pub fn add_all(&mut self, other: &Self) {
        (self.0.iter_mut().zip(other.0)).for_each(|(ours, theirs)| *ours |= theirs);
    }

    #[inline]
    pub fn has_all(&self, other: &Self) -> bool {
        let pairs = self.0.iter().zip(other.0);
        pairs.fold(0, |lacking, (ours, theirs)| lacking | theirs & !ours) == 0
    }
}

impl FromIterator<usize> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut set = Self::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

/// An op between the lanes of a wave. A mask is a scalar with a bit for each lane, and the number
/// of a lane is taken modulo the lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// Makes the lanes of a mask the active ones. Bits beyond the last lane are ignored.
    Activate,
    /// Gives the mask of the active lanes in which a predicate is true.
    Ballot,
    /// Gives each active lane its own bit of a mask, as a predicate.
    OwnBit,
    /// Of a value and a scalar lane: gives that lane's value as a scalar, even if it is inactive.
    Read,
    /// Gives as a scalar the value in the first active lane, or in lane 0 if there is none.
    ReadFirst,
    /// Of a scalar and a scalar lane: sets that lane of its output, even if it is inactive, and
    /// keeps the others. The output is a vector register of the file.
    Write,
    /// Of a value and a lane: gives each active lane the value of the lane that it names, even if
    /// that is inactive.
    Gather,
    /// Of a value and a lane: gives each active lane the value of the last active lane that names
    /// it, or 0.
    Scatter,
}

impl Body {
    /// By register: whether it is declared a scalar. Once a body is optimised, all its scalars are.
    pub(crate) fn scalars(&self) -> Vec<bool> {
        let in_file = self.file.as_ref().map_or(0, |file| file.scalars as usize);
        let mut scalars = Vec::from_iter((0..self.registers).map(|index| index < in_file));
        (self.scalar_temporaries.iter()).for_each(|it| scalars[it.index()] = true);
        scalars
    }
}

impl Kind {
    /// For any but a load. `reads_scalars` says that all inputs are scalars.
    pub(crate) fn gives_scalar(&self, reads_scalars: bool) -> bool {
        match self {
            Self::Compute(_) => reads_scalars,
            Self::Query(query) => !matches!(query, Query::Lane | Query::ThreadIndex(_)),
            Self::Lanes(lanes) => matches!(lanes, Lanes::Ballot | Lanes::Read | Lanes::ReadFirst),
            _ => false,
        }
    }
}

impl Op {
    /// In wave code: whether each active lane carries it out by itself.
    pub fn acts_by_lane(&self, is_scalar: impl Fn(Register) -> bool) -> bool {
        match self.kind {
            Kind::Lanes(lanes) => lanes == Lanes::OwnBit,
            Kind::Store(_) => true,
            _ => self.outputs.first().is_some_and(|&it| !is_scalar(it)),
        }
    }
}

/// The parameters of a launch of wave code. A kernel reads them with
/// [`Query::Parameter`](crate::Query::Parameter), at the offsets that are named here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dispatch {
    /// The addresses of the kernel's arguments, of its packet and of its queue, in memory that the
    /// device can read.
    pub arguments: u64,
    pub packet: u64,
    pub queue: u64,
    pub id: u64,
    /// For each lane.
    pub scratch_bytes: u64,
}

impl Dispatch {
    pub const ARGUMENTS: u64 = 0;
    pub const PACKET: u64 = 8;
    pub const QUEUE: u64 = 16;
    pub const ID: u64 = 24;
    pub const SCRATCH_BYTES: u64 = 32;

    pub fn to_bytes(self) -> Vec<u8> {
        let words = [
            self.arguments,
            self.packet,
            self.queue,
            self.id,
            self.scratch_bytes,
        ];
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    /// `None` if there are too few.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let words = bytes.as_chunks().0.first_chunk()?;
        let [arguments, packet, queue, id, scratch_bytes] = words.map(u64::from_le_bytes);
        Some(Self {
            arguments,
            packet,
            queue,
            id,
            scratch_bytes,
        })
    }
}
