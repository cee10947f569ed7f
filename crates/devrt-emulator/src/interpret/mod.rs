//! Turns each op of the IR into a closure, and runs those for a group of lanes.
//!
//! Invariant: nothing here knows of blocks, or of the other lanes of a warp.

mod accesses;
mod code;
mod collectives;
mod compile;
mod compute;
mod edges;
mod following;
mod known;
mod lanes;
mod library;
mod liveness;
mod phases;
mod queries;
mod steps;
mod stretch;

pub use code::{Code, Ending, WaveRegisters};
pub use library::Library;
pub use stretch::{Break, Progress, Stretch};
