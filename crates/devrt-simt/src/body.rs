//! The code of one function.

use std::ops::Range;

use smallvec::SmallVec;

use crate::access::{Access, Order, Scope, Space, Update};
use crate::collective::Collective;
use crate::operation::{Comparison, Operation};
use crate::program::{FunctionId, Symbol};
use crate::wave::{Lanes, RegisterFile};

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The first is the entry, and no segment leads to it.
    pub segments: Vec<Segment>,
    pub registers: usize,
    /// The registers below this number are transient: a segment writes them before it reads them,
    /// and no lane waits while it needs one. So an op may overwrite them in inactive lanes too.
    pub transients: usize,
    pub constants: Vec<Constant>,
    /// Where a call leaves its arguments, each 8 bytes of them in one register.
    pub parameters: Vec<Register>,
    /// The functions that it calls by name.
    pub callees: Vec<FunctionId>,
    /// What the function pushes on the stack on entry, with room for alignment.
    pub frame_bytes: u64,
    /// The same without that room.
    pub local_bytes: u64,
    /// Only [wave code](crate::wave) has one.
    pub file: Option<RegisterFile>,
    /// In wave code: the temporaries that a load for the whole wave may write.
    pub scalar_temporaries: Vec<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

/// An operand. A constant is an index into the table of its [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Register(Register),
    Constant(u32),
}

/// A number that is known once the program has been loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Bits(u64),
    /// Unless it is `generic`, the address is within the symbol's own space.
    Address {
        symbol: Symbol,
        generic: bool,
    },
    /// The generic address of offset 0 in shared memory.
    SharedStart,
    /// In wave code, that of offset 0 in a lane's own scratch.
    ScratchStart,
    /// The generic address of the kernel's parameters.
    ParametersStart,
    Multiprocessors,
    WarpsPerMultiprocessor,
}

/// One step for all active lanes. An original instruction becomes any number of them.
///
/// It reads all its inputs before it writes an output, which may be one of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    pub kind: Kind,
    pub inputs: SmallVec<[Value; 3]>,
    pub outputs: SmallVec<[Register; 2]>,
    /// The index of the original instruction.
    pub instruction: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Compute(Operation),
    Query(Query),
    /// Only in wave code.
    Lanes(Lanes),
    /// The inputs give the address; there is an output for each element.
    Load(Access),
    /// The inputs give the address, and then each element.
    Store(Access),
    /// The inputs give the address, and then the operands of each element. The outputs get the old
    /// values. An element of 16 bytes takes two registers wherever others take one, the low first.
    Atomic(Update, Access),
    /// Writes `size` bytes at the first input: as many as the third says from the second, and
    /// then zeros. Both addresses are generic.
    Transfer {
        size: u8,
    },
    Fence(Order, Scope),
    /// Whether a generic address lies in a space.
    IsIn(Space),
    /// The generic address for a local one, which may have been cut to 32 bits.
    LocalAddress,
    /// Gives the address of as many new bytes on the stack as the input says. `is_dynamic` says
    /// that a linker could not have added them up.
    Push {
        align: u64,
        is_dynamic: bool,
    },
    /// Lowers the stack's top to an address that [`Query::StackTop`] gave.
    Pop,
    /// Takes no time, but marks its loop as one that waits.
    Sleep,
    Service(Service),
    Trap,
    /// Stops the kernel, which needs something that the program lacks, with this message.
    Missing(Box<str>),
}

/// Something that a thread can ask about itself or its launch. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// Within the warp.
    Lane,
    ThreadIndex(u8),
    BlockIndex(u8),
    BlockSize(u8),
    GridSize(u8),
    /// Within the block.
    WarpIndex,
    /// Different in each launch of the process.
    LaunchId,
    DynamicSharedBytes,
    /// The 8 bytes at this offset in the kernel's parameters, with zeros past their end.
    Parameter(u64),
    ActiveLanes,
    StackTop,
    Cycles,
    Nanoseconds,
}

/// What a card's driver does for a thread. Each gives one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// C's `malloc`.
    Allocate,
    /// C's `free`. Gives the size that the block had.
    Free,
    /// Takes a format and the address of its packed arguments, and gives how many it used.
    Print,
    /// Takes the condition's text, the file's name and the line.
    FailAssertion,
}

/// Ops that run without a break, and the one step that can split, stop or redirect the lanes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    pub ops: Vec<Op>,
    pub ending: Ending,
    /// The original instructions that it counts as.
    pub span: Range<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ending {
    pub flow: Flow,
    pub inputs: SmallVec<[Value; 2]>,
    pub outputs: SmallVec<[Register; 2]>,
    /// Indices of segments.
    pub targets: SmallVec<[usize; 2]>,
    pub instruction: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    Jump,
    /// To the first target for the lanes whose two inputs compare so, and to the second for the rest.
    Branch(Comparison),
    /// To the target that the input indexes.
    Switch,
    /// The inputs are the callee's address and then the arguments.
    Call,
    Return,
    /// A jump on the way to a service of the driver. It may take long, so that the block's other warps get well ahead.
    Stall,
    #[default]
    Exit,
    /// The inputs are the barrier's number, a count of threads or 0 for all, and, for a barrier
    /// with a result, a predicate.
    Barrier(Barrier, Alignment),
    /// The inputs are the mask of the lanes that take part and then the operands. The outputs, of
    /// which there may be fewer, are a value and a predicate.
    Collective(Collective),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    Sync,
    /// Counts the warp, and goes on.
    Arrive,
    Count,
    All,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// All lanes of a warp must wait at this very instruction.
    Aligned,
    Unaligned,
}

impl Body {
    /// The most registers or constants in one function.
    pub const LIMIT: usize = 1 << 20;

    pub fn add_constant(&mut self, constant: Constant) -> Value {
        self.constants.push(constant);
        Value::Constant(self.constants.len() as u32 - 1)
    }

    /// The number that a value is, if that is known.
    pub fn bits(&self, value: Value) -> Option<u64> {
        match value {
            Value::Constant(index) if let Constant::Bits(bits) = self.constants[index as usize] => {
                Some(bits)
            }
            _ => None,
        }
    }
}

impl Register {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<Register> for Value {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl Value {
    #[inline]
    pub fn register_index(self) -> Option<usize> {
        match self {
            Self::Register(register) => Some(register.index()),
            _ => None,
        }
    }
}

impl Op {
    pub fn new(kind: Kind, inputs: &[Value], outputs: &[Register], instruction: u32) -> Self {
        Self {
            kind,
            inputs: SmallVec::from_slice(inputs),
            outputs: SmallVec::from_slice(outputs),
            instruction,
        }
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.kind, Kind::Compute(Operation::Copy))
    }
}

impl Kind {
    /// Whether it does nothing but set its output.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Query(query) => !matches!(query, Query::Cycles | Query::Nanoseconds),
            Self::Lanes(lanes) => *lanes != Lanes::Activate,
            _ => matches!(self, Self::Compute(_) | Self::IsIn(_) | Self::LocalAddress),
        }
    }
}

impl Flow {
    /// Whether lanes may stay here while others of their warp run.
    pub fn waits(self) -> bool {
        matches!(self, Self::Barrier(..) | Self::Collective(_))
    }
}

impl Ending {
    pub fn new(flow: Flow, inputs: &[Value], outputs: &[Register], targets: &[usize]) -> Self {
        Self {
            flow,
            inputs: SmallVec::from_slice(inputs),
            outputs: SmallVec::from_slice(outputs),
            targets: SmallVec::from_slice(targets),
            instruction: 0,
        }
    }
}

impl Segment {
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        let of_ops = self.ops.iter().flat_map(|op| &op.inputs);
        of_ops.chain(&self.ending.inputs).copied()
    }

    pub fn outputs(&self) -> impl Iterator<Item = Register> {
        let of_ops = self.ops.iter().flat_map(|op| &op.outputs);
        of_ops.chain(&self.ending.outputs).copied()
    }

    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let of_ops = self.ops.iter_mut().flat_map(|op| &mut op.inputs);
        of_ops.chain(&mut self.ending.inputs)
    }

    pub fn outputs_mut(&mut self) -> impl Iterator<Item = &mut Register> {
        let of_ops = self.ops.iter_mut().flat_map(|op| &mut op.outputs);
        of_ops.chain(&mut self.ending.outputs)
    }
}

pub(crate) fn predecessors(segments: &[Segment]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); segments.len()];
    for (index, segment) in segments.iter().enumerate() {
        for &target in &segment.ending.targets {
            predecessors[target].push(index);
        }
    }
    predecessors
}
