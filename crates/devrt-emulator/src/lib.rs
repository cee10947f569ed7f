//! Executes PTX modules: memory, warps, scheduling, checks and counters.
//!
//! A [`Device`] owns memory, loads a program as a [`Module`], and runs a [`Kernel`] to give
//! either [`Stats`] or a [`Fault`].
//!
//! Invariants:
//! - The crate knows nothing of OpenMP or of the CUDA API.
//! - No program makes it panic or touch host memory that it was not given.
//! - A launch that is free of data races has the same counters, output and order of atomics on
//!   any number of cores. With a seed, so has any launch.

mod device;
mod fault;
mod stats;

pub use device::{
    Device, Kernel, Launch, LaunchError, MAX_BLOCK_THREADS, MAX_SHARED_BYTES, MULTIPROCESSORS,
    MemoryError, Module, Options, THREADS_PER_MULTIPROCESSOR,
};
pub use fault::{Fault, FaultKind, Place, Threads};
pub use stats::{Accesses, Counters, ProfileEntry, Stats, Traffic};
