//! The kinds of number that a register may hold.

mod format;
mod integer;
mod line;
mod scalar;

pub use format::{Format, power_of_two, scale_double};
pub use integer::Integer;
pub use line::Line;
pub use rustc_apfloat::Round;
pub use scalar::{POISON, Scalar, low_bits};
