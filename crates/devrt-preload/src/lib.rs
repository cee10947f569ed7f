//! The library that `devrt run --check` preloads, to see what a program does on the host.
//!
//! It wraps functions of the host's libraries, and passes what it sees to the checker through
//! `devrt-hooks`. It judges nothing itself.
//!
//! Invariants:
//! - Every process that the program starts inherits it. Until a checker has found it, its wrappers
//!   only pass calls on.
//! - No crate names this one in its code, or that crate's executable would get the wrappers too.
//!   `devrt-run` depends on it only to embed the shared library.

mod callers;
mod directive;
mod heap;
mod memory;
mod next;
mod tasks;
mod watch;

use devrt_hooks::Preloaded;

#[unsafe(no_mangle)]
static DEVRT_PRELOADED: Preloaded = Preloaded {
    directives: &directive::Wrapped,
    memory: &memory::Watched,
    tasks: &tasks::Wrapped,
};
