//! An access by some lanes of a warp to one chunk of memory, as the shadow remembers it.

use std::ops::Range;

use super::view::Time;

/// The bytes of a chunk, which starts at a multiple of them. Only in wave code does an access cross
/// from one to the next, and what lies beyond may then be overlooked.
pub const CHUNK: u64 = 128;

const SITE_BITS: u32 = 24;
/// The most instructions in a program.
pub const SITES: u64 = 1 << SITE_BITS;
/// The most blocks in all launches of a process.
pub const BLOCKS: u64 = 1 << (62 - SITE_BITS);

/// A bit for each byte of a chunk.
pub type Bytes = u128;

#[inline(always)]
pub fn bytes(range: Range<u64>) -> Bytes {
    Bytes::MAX >> (CHUNK - (range.end - range.start)) << range.start
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Kind {
    #[inline(always)]
    pub fn writes(self) -> bool {
        self as u8 & 1 != 0
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        self as u8 & 2 != 0
    }

    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }
}

/// The block, the instruction and the kind of an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    #[inline(always)]
    pub fn new(block: u64, site: u32, kind: Kind) -> Self {
        Self((block << SITE_BITS | u64::from(site)) << 2 | kind as u64)
    }

    #[inline(always)]
    pub fn block(self) -> u64 {
        self.0 >> (SITE_BITS + 2)
    }

    /// The instruction's number within the whole program.
    pub fn site(self) -> u32 {
        ((self.0 >> 2) % SITES) as u32
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        [Kind::Read, Kind::Write, Kind::AtomicRead, Kind::AtomicWrite][self.0 as usize % 4]
    }
}

/// Which thread touched which byte. Byte `b` is thread `first + (b + phase) / stride`'s. With a
/// stride of 0, each is both `first`'s and `first + phase`'s: of many lanes, two stand for all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Threads {
    first: i16,
    stride: u8,
    phase: u8,
}

impl Threads {
    #[inline(always)]
    pub fn from_to(first: usize, last: usize) -> Self {
        Self {
            first: first as i16,
            stride: 0,
            phase: (last - first) as u8,
        }
    }

    /// `thread` has the element at `offset`, and each later thread the one `stride` bytes further.
    #[inline(always)]
    pub fn in_turn(thread: usize, offset: u64, stride: u64) -> Self {
        let before = match stride.is_power_of_two() {
            true => (offset + stride - 1) >> stride.trailing_zeros(),
            false => offset.div_ceil(stride),
        };
        Self {
            first: thread as i16 - before as i16,
            stride: stride as u8,
            phase: (before * stride - offset) as u8,
        }
    }

    /// Whether no byte has two threads.
    #[inline(always)]
    pub fn are_apart(self) -> bool {
        self.stride != 0 || self.phase == 0
    }

    pub fn share_an_address(self) -> bool {
        self.stride == 0
    }

    /// The first and last thread of a byte.
    pub fn at(self, byte: u32) -> [usize; 2] {
        let first = i32::from(self.first);
        match (byte + u32::from(self.phase)).checked_div(self.stride.into()) {
            Some(turn) => [(first + turn as i32) as usize; 2],
            None => [first as usize, first as usize + usize::from(self.phase)],
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed(8))]
pub struct Record {
    pub bytes: Bytes,
    pub stamp: Stamp,
    pub time: Time,
    pub threads: Threads,
}
