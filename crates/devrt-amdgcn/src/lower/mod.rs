//! What each instruction means: turns a code object into the [wave code](devrt_simt::wave) of
//! `devrt-simt`.
//!
//! To add an instruction, name it in the module of its family. Its method reads its sources,
//! `compute`s a result and writes it.
//!
//! Invariants:
//! - A method returns `None` for a form that it does not know: nothing is run with a meaning that
//!   was guessed. Such an instruction stops only a wave that reaches it.
//! - A value never changes, whatever is written after it was read. It lasts until its segment ends,
//!   and a lane's value until EXEC is written.

mod address;
mod atomic;
mod carry;
mod control;
mod function;
mod indexing;
mod listing;
mod marks;
mod memory;
mod operands;
mod ordering;
mod permute;
mod program;
mod registers;
mod scalar;
mod start;
mod state;
mod symbols;
mod unnamed;
mod values;
mod variables;
mod vector;
mod widening;

use function::Lowering;
pub use program::{Lowered, lower};
pub use state::CLOCK_HERTZ;
