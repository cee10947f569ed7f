//! Decodes the machine code of AMD's GPUs, and lowers it to the IR of `devrt-simt`.
//!
//! Invariants:
//! - Only [`decode`] knows how a generation encodes or names an instruction.
//! - Nothing is executed, and no input makes it panic.

pub mod decode;
mod lower;

pub use decode::Architecture;
pub use lower::{CLOCK_HERTZ, Lowered, lower};
