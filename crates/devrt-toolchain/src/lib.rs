//! Finds, identifies and probes clang, its tools, CUDA and GPUs.

mod diagnostic;

pub use diagnostic::{Diagnostic, IoContext, Label, Result, Severity};
