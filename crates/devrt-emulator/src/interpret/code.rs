//! A function as the interpreter runs it.
//!
//! Invariants:
//! - Every slot in a [`Code`] is one of its registers, transients, scalars or constants, and no output is a
//!   constant. Execution relies on this and does not check.
//! - Segments are in the order in which a warp prefers to run them.

use std::ops::Range;

use devrt_simt::{Flow, FunctionId, RegisterSet};

use super::steps::Run;
use crate::machine::Slot;
use crate::value::Values;

pub struct Code {
    pub function: FunctionId,
    /// The first is the entry.
    pub segments: Vec<Segment>,
    pub constants: Vec<Values>,
    pub registers: usize,
    pub transients: usize,
    pub wave: Option<Box<WaveRegisters>>,
    /// The rest is as in [`Body`](devrt_simt::Body).
    pub parameters: Vec<Slot>,
    pub callees: Vec<FunctionId>,
    pub frame_bytes: u64,
    pub local_bytes: u64,
}

/// What a function of wave code needs beside its vectors.
pub struct WaveRegisters {
    pub scalars: usize,
    /// The registers of the file that it names, and the same with their slots.
    pub named: RegisterSet,
    pub slots: Vec<(usize, Slot)>,
}

/// What the inner loop reads comes first, in one line of the cache.
#[repr(C, align(64))]
pub struct Segment {
    pub runs: Runs,
    /// As `onward`, but past any segments that only jump, for a group that can meet no other.
    pub shortcuts: [Edge; 2],
    /// Where the group goes if the last step has taken all its lanes, and if it has taken none.
    pub onward: [Edge; 2],
    /// The original instructions that it counts as.
    pub span: Range<u32>,
    /// In wave code: the first of those that come after the last change of the active lanes.
    pub last_piece: u32,
    pub ending: Ending,
}

/// The usual cases are apart, which saves the inner loop a pointer to follow.
pub enum Runs {
    None,
    One(Run),
    Several(Box<[Run]>),
}

impl Runs {
    pub fn new(mut runs: Vec<Run>) -> Self {
        match runs.len() {
            0 | 1 => runs.pop().map_or(Self::None, Self::One),
            _ => Self::Several(runs.into()),
        }
    }

    pub fn all(&self) -> &[Run] {
        match self {
            Self::None => &[],
            Self::One(run) => std::slice::from_ref(run),
            Self::Several(runs) => runs,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub kind: EdgeKind,
    /// The segment that the group is at afterwards.
    pub target: u32,
    /// Those of the segment that it leaves, and of any that it passes.
    pub instructions: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeKind {
    Forward,
    Back,
    /// The group stays at the end of the target, whose ending is for the scheduler to carry out.
    Ending,
}

/// As [`devrt_simt::Ending`], with slots.
#[derive(Clone)]
pub struct Ending {
    pub flow: Flow,
    /// For the usual barrier, at which all threads wait: its number.
    pub block_barrier: Option<u8>,
    /// For a call that names a device function.
    pub callee: Option<FunctionId>,
    pub instruction: u32,
    pub inputs: Box<[Slot]>,
    pub outputs: Box<[Slot]>,
    pub targets: Box<[usize]>,
}
