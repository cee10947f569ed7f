//! What went wrong in a kernel, and the report that says so.

use std::fmt;
use std::ops::RangeInclusive;

use devrt_ptx::SourceLocation;

/// Why a kernel was stopped. `Display` gives the whole report, without a final newline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub kernel: String,
    /// One line, such as `write of 4 bytes at 0x100000010190 is outside any allocation`.
    pub message: String,
    /// The thread at fault; for a deadlock or timeout, all live threads, grouped by place.
    pub threads: Vec<Threads>,
    /// Further facts, such as the nearest allocation.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    OutOfBounds,
    UseAfterFree,
    Misaligned,
    /// Host memory that the device was not given. The caller knows how to give it, and should say.
    HostPointer,
    /// An address at or just above zero, which is also what an unmapped pointer may become.
    NullPointer,
    /// An address that was never valid, such as one read from uninitialised memory.
    WildPointer,
    /// A write to constant or read-only memory.
    ReadOnly,
    OtherThreadsStack,
    StackOverflow,
    InvalidFree,
    /// A call through a pointer to no function, or a barrier or branch with an invalid operand.
    InvalidOperand,
    Trap,
    /// `__assertfail`
    Assertion,
    Deadlock,
    Timeout,
    /// An instruction that the emulator lacks, or a function or variable that nothing defines.
    Unsupported,
}

/// Threads of one block that are at the same instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threads {
    pub block: [u32; 3],
    /// Linear indices within the block, in rising order.
    pub threads: Vec<RangeInclusive<u32>>,
    /// Such as `waiting at barrier 0`; empty for the thread at fault.
    pub state: String,
    /// The innermost call first.
    pub backtrace: Vec<Place>,
}

/// An instruction, as the user knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub function: String,
    /// Its own line, then each call that it was inlined through. Empty without line tables.
    pub source: Vec<SourceLocation>,
    pub ptx_line: u32,
}

impl std::error::Error for Fault {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.message)
    }
}
