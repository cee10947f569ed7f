//! The HSA runtime API over `devrt-driver`, which `devrt-stand-in` exports as `libhsa-runtime64.so`.
//!
//! The crate holds what only AMD's runtime has: agents, memory pools, signals, queues of packets,
//! and executables.
//!
//! Invariants:
//! - It has the functions that LLVM's host library looks up, and no others.
//! - A copy or a launch reaches the core on the thread that asked for it, so that the checker knows
//!   its directive.
//! - All that it knows of OpenMP is in `openmp`.

mod agent;
mod api;
mod copy;
mod executable;
mod info;
mod locks;
mod openmp;
mod packet;
mod pool;
mod queue;
mod runtime;
mod signal;
mod status;
mod vendor;

pub use devrt_emulator::AMD_ARCHITECTURES as ARCHITECTURES;
pub use openmp::CHECKING_ENVIRONMENT;
