//! Decides who runs next: which block, which of its warps, and which of that warp's lanes.
//!
//! Invariant: nothing here knows what an op does. It sees only how segments end.

mod barriers;
mod block;
mod block_order;
mod calls;
mod frames;
mod grid;
mod groups;
mod plan;
mod probes;
mod report;
mod slice;
mod standstill;
mod taints;
mod turns;
mod waits;
mod warp;
mod waves;

pub use grid::run;
pub use plan::Plan;
pub use report::unsupported;
