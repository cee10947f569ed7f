//! What a register holds in each lane, and sets of lanes.
//!
//! The unit here is a *tile*: 32 lanes, which the interpreter runs at once. A warp is one or two.

mod bits;
mod row;
mod sparse;
mod values;
mod vectors;

pub use bits::{Mask, TILE, TileMask, count, first_lane, lanes_of, last_lane, mix, tile_of};
pub use row::Row;
pub use sparse::Sparse;
pub use values::{Form, Values};
pub(crate) use vectors::for_vectors;
pub use vectors::{HOST_VECTORS, Vectors, with_vectors};
