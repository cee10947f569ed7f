//! An OpenMP device runtime for NVIDIA and AMD GPUs.
//!
//! The crate is compiled twice. With `--cfg gpu` (see `build.rs`) it is the runtime: `entry` holds
//! the symbols that clang calls, and the rest is generic over `Platform`. Compiled normally, it
//! only hands that IR and the C platform layer to the builder, and its tests run on host threads.
//!
//! Invariants:
//! - Nothing that uses a barrier or shuffle sits in a `Drop` or in a closure given to an iterator
//!   adapter, and `core::sync::atomic` is not used: neither survives the way to a GPU.
//! - Nothing reads shared memory that this launch has not written. `kernel::start` writes the few
//!   words that say what else is valid, so a program pays only for the constructs that it contains.
//! - No thread reads another's stack.
//! - Whatever only steers the optimiser is in `optimiser`.
//!
//! # Glossary
//!
//! | Word | Meaning |
//! |---|---|
//! | block, warp, lane | The hardware's groups of threads, in CUDA's words. A block runs one team of a `teams` construct |
//! | team | The threads of one parallel region. Only the outermost region gets more than one |
//! | member | A thread of that outermost team |
//! | generic, SPMD, converted | Who runs a kernel's sequential code: see `environment::Mode` |
//! | bare kernel | One written with `ompx_bare`, which never tells the runtime that it has started |
//! | main thread, worker | In a generic kernel, the thread that runs sequential code, and one that waits for regions |
//! | role, position | What a thread is doing, in one byte, and that byte without its flags: see `role` |
//! | hint | A role, passed where compilers pass a thread number |
//! | controls | OpenMP's internal control variables of a task |
//! | scope | A task, taskgroup or doacross loop that a thread is inside |
//! | retired | Released, but not to be freed before the next barrier |
//! | lockstep | The lanes of a warp share one program counter, so one waits for another only by taking `turns` |
#![cfg_attr(not(test), no_std)]
#![cfg_attr(not(gpu), allow(dead_code))]

#[macro_use]
mod storage;

mod affinity;
mod allocator;
mod barrier;
mod constructors;
mod controls;
mod copyprivate;
mod debug;
mod dispatch;
mod doacross;
mod environment;
mod heap;
mod host_call;
mod kernel;
mod locals;
mod lock;
mod loop_ring;
mod mailbox;
mod mapping;
mod nested_region;
mod optimiser;
mod outlined;
mod parallel;
mod partition;
mod platform;
mod pool;
mod printing;
mod reduction;
mod role;
mod serial_loop;
mod static_loop;
mod task;
mod teams_reduction;
mod turns;
mod versions;

#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod gpu;
#[cfg(test)]
mod host;

#[cfg(not(gpu))]
pub mod bundle;
