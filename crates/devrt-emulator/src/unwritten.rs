//! What observers are told of bytes that nothing has written.
//!
//! If one of a device's observers [asks for it](crate::Observer::wants_unwritten), the device follows
//! such bytes through memory and registers, bit by bit. Moving them is no mistake, since structures
//! have padding. So it tells when they are *used*, and when a result that depends on them reaches
//! the host.
//!
//! Stacks, shared memory and what `allocate` and `malloc` give start unwritten. Variables, registers
//! and all that the host can reach start written.

use crate::extent::Extent;

/// An observer's own number for a read of unwritten bytes. It stays with all that depends on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(pub u32);

/// What unwritten bytes are a part of.
#[derive(Clone, Copy, Debug)]
pub enum Holder<'h> {
    Allocation(&'h Extent),
    /// The shared variable of this name.
    Shared(&'h str),
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    Branch,
    Address,
    /// As the address of a function.
    Call,
    /// Of `malloc` or `alloca`.
    Size,
    Print,
    /// A kernel stores it in the host's memory, or the host copies it from the device's.
    Result(Dependence),
}

/// How a result comes from unwritten bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependence {
    Computed,
    /// It is a whole element from another allocation, so little of which had been written that the
    /// element cannot have been padding.
    Copied,
}

/// Bytes of one copy to the host that depend on the same read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnwrittenResult {
    pub tag: Tag,
    pub dependence: Dependence,
    /// That of the first, on the device.
    pub address: u64,
    pub bytes: u64,
}
