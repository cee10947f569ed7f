//! Copies. One that involves the program's own memory is over on return, as with CUDA.

use std::ptr;
use std::slice;
use std::sync::Arc;

use devrt_driver::session::FAULT_STATUS;

use crate::runtime::Runtime;
use crate::signal::{Condition, Signal};
use crate::status::Result;

#[derive(Clone, Copy)]
pub struct Copy {
    pub to: u64,
    pub from: u64,
    pub bytes: u64,
}

impl Runtime {
    /// Copies once all of `after` are zero, and then counts `done` down.
    pub fn copy(&'static self, copy: Copy, after: Vec<Arc<Signal>>, done: Arc<Signal>) -> Result {
        let Copy { to, from, bytes } = copy;
        self.before_copy(to)?;
        let is_only_locked = |start: u64| {
            !self.core.can_reach(start) && self.locks.hold(&(start..start.saturating_add(bytes)))
        };
        if is_only_locked(from) || is_only_locked(to) {
            after.iter().for_each(|signal| signal.wait_for_zero());
            // SAFETY: a locked range is the host's, and stays valid until it is unlocked.
            unsafe { self.copy_now(copy, is_only_locked(from)) }?;
        } else if after.iter().all(|signal| signal.value() == 0) {
            self.core.prepare_copy(to, from, bytes)?()?;
        } else {
            let work = self.core.prepare_copy(to, from, bytes)?;
            self.after_all(after, move || match work() {
                Ok(()) => done.add(-1),
                Err(error) => (self.core).stop(FAULT_STATUS, format!("a copy failed: {error}")),
            });
            return Ok(());
        }
        done.add(-1);
        Ok(())
    }

    /// # Safety
    /// The host's end of the copy is valid for its length, and not null.
    pub unsafe fn copy_now(&self, copy: Copy, is_from_host: bool) -> Result {
        let (host, bytes) = (ptr::with_exposed_provenance_mut, copy.bytes as usize);
        if is_from_host {
            // SAFETY: the caller vouches for it.
            let from = unsafe { slice::from_raw_parts(host(copy.from as usize), bytes) };
            Ok(self.core.write(copy.to, from)?)
        } else {
            // SAFETY: as above.
            let to = unsafe { slice::from_raw_parts_mut(host(copy.to as usize), bytes) };
            Ok(self.core.read(copy.from, to)?)
        }
    }

    /// Runs `work` on the runtime's own thread.
    pub fn follow_up(&self, work: impl FnOnce() + Send + 'static) {
        if self.follow_ups.submit(work).is_err() {
            (self.core).stop(FAULT_STATUS, "the system has no thread to spare");
        }
    }

    fn after_all(&'static self, mut after: Vec<Arc<Signal>>, work: impl FnOnce() + Send + 'static) {
        match after.pop() {
            Some(last) => last.once(Condition::ZERO, move |_| self.after_all(after, work)),
            None => self.follow_up(work),
        }
    }
}
