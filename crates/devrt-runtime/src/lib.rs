//! An OpenMP device runtime for NVIDIA and AMD GPUs.
//!
//! The crate is compiled twice. With `--cfg gpu` (see `build.rs`) it is the runtime: `entry` holds
//! the symbols that clang calls, and the rest is generic over `Platform`. Compiled normally, it
//! only hands that IR and the C platform layer to the builder, and its tests run on host threads.
//!
//! Invariants:
//! - Nothing that uses a barrier or shuffle sits in a `Drop` or in a closure given to an iterator
//!   adapter, and `core::sync::atomic` is not used: neither survives the way to a GPU.
//! - A kernel's start touches `role` alone. All other state is valid as garbage or is set up by
//!   its first user, so a program pays only for the constructs that it contains.
//! - No thread reads another's stack.
#![cfg_attr(not(test), no_std)]
#![cfg_attr(not(gpu), allow(dead_code))]

#[macro_use]
mod storage;

mod affinity;
mod allocator;
mod barrier;
mod controls;
mod copyprivate;
mod debug;
mod dispatch;
mod doacross;
mod environment;
mod heap;
mod hint;
mod host_call;
mod kernel;
mod locals;
mod lock;
mod mapping;
mod outlined;
mod pages;
mod parallel;
mod partition;
mod platform;
mod reduction;
mod relay;
mod rendezvous;
mod retired;
mod role;
mod shelf;
mod static_loop;
mod task;
mod teams_reduction;
mod versions;

#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod gpu;
#[cfg(test)]
mod host;

#[cfg(not(gpu))]
pub mod bundle;
