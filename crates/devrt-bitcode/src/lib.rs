//! Reads the outer layer of LLVM bitcode, and changes its attributes, without starting a tool.
//!
//! LLVM's own tools would cost a process for each question, and cannot read the file of most
//! interest to a user: the one that is too new for them.
//!
//! Invariants: this crate knows only what is the same in every release of LLVM, and nothing of
//! instructions. Damaged input gives `None`, at a cost in proportion to its size.

mod attributes;
mod header;
mod stream;
mod symbols;

pub use attributes::{Replacement, replace_attributes};
pub use header::{Header, header};
pub use stream::MAGIC;
pub use symbols::defined_symbols;
