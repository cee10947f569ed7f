//! Lets the checker see the host's side of each copy that LLVM's host library makes.
//!
//! That library takes small copies through buffers of its own, partly on other threads. Under
//! `--check` it is told that no copy is small, and then locks the program's own bytes instead.
//!
//! But before such a copy it waits for its stream, and frees what it meant to free after the next
//! kernel. A teams reduction's buffers are then freed before they are first used. So memory that is
//! freed unused is held for a moment, and if the very next copy goes there, until that kernel's end.

use std::cell::RefCell;
use std::mem;

use crate::runtime::Runtime;
use crate::status::Result;

/// What a program's environment must hold under `--check`.
pub const CHECKING_ENVIRONMENT: (&str, &str) = ("LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES", "0");

#[derive(Default)]
struct EarlyFrees {
    /// Allocated since this thread's last copy or launch.
    unused: Vec<u64>,
    held: Vec<u64>,
    /// Held for this thread's next launch.
    needed: Vec<u64>,
}

thread_local! {
    static EARLY_FREES: RefCell<EarlyFrees> = RefCell::default();
}

impl Runtime {
    pub fn note_allocation(&self, start: u64) {
        self.early_frees(|it| it.unused.push(start));
    }

    /// Whether the memory will be freed later.
    pub fn hold_if_early(&self, start: u64) -> bool {
        let is_held = self.early_frees(|it| {
            let index = it.unused.iter().rposition(|&unused| unused == start);
            let freed = index.map(|index| it.unused.remove(index));
            it.held.extend(freed);
            freed.is_some()
        });
        if is_held {
            self.core.disown(start);
        }
        is_held
    }

    pub fn release_early_frees(&self) -> Result {
        let held = self.early_frees(|it| mem::take(&mut it.held));
        held.into_iter().try_for_each(|start| self.free_now(start))
    }

    pub fn before_copy(&self, to: u64) -> Result {
        self.early_frees(|it| {
            it.unused.clear();
            if it.held.contains(&to) {
                it.needed.append(&mut it.held);
            }
        });
        self.release_early_frees()
    }

    /// `launch` queues a kernel.
    pub fn around_launch(&self, launch: impl FnOnce() -> Result) -> Result {
        self.release_early_frees()?;
        launch()?;
        let needed = self.early_frees(|it| mem::take(it).needed);
        Ok(needed.into_iter().try_for_each(|it| self.core.free(it))?)
    }

    /// Does nothing without a checker, or once the thread's variables are gone.
    fn early_frees<T: Default>(&self, work: impl FnOnce(&mut EarlyFrees) -> T) -> T {
        let run = || EARLY_FREES.try_with(|it| work(&mut it.borrow_mut())).ok();
        let outcome = self.core.is_checking().then(run);
        outcome.flatten().unwrap_or_default()
    }
}
