//! Tests of the IR through its public interface.

mod lines;
mod undefined;
mod verifier;
