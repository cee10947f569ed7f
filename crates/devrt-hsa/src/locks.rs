//! The ranges of the host's memory that the program has locked for the card.
//!
//! Most locks last for one copy, and may overlap another thread's. So the device hears of a lock
//! only if its thread launches a kernel while it is held.

use std::ops::Range;
use std::sync::Mutex;

use devrt_driver::lock;

use crate::runtime::Runtime;
use crate::status::{Error, Result};

#[derive(Default)]
pub struct Locks(Mutex<Vec<Lock>>);

struct Lock {
    addresses: Range<u64>,
    thread: usize,
    is_registered: bool,
}

/// Unlike `ThreadId`, it can still be had in the program's exit handlers.
fn this_thread() -> usize {
    thread_local!(static MARKER: u8 = const { 0 });
    MARKER.with(|marker| std::ptr::from_ref(marker).addr())
}

impl Locks {
    /// # Safety
    /// The range stays readable and writable until it is unlocked.
    pub unsafe fn add(&self, addresses: Range<u64>) {
        lock(&self.0).push(Lock {
            addresses,
            thread: this_thread(),
            is_registered: false,
        });
    }

    pub fn hold(&self, addresses: &Range<u64>) -> bool {
        let covers =
            |it: &Lock| it.addresses.start <= addresses.start && addresses.end <= it.addresses.end;
        lock(&self.0).iter().any(covers)
    }

    /// The range around `address` that the calling thread has locked.
    pub fn own_around(&self, address: u64) -> Option<Range<u64>> {
        let locks = lock(&self.0);
        let mut own = locks.iter().filter(|it| it.thread == this_thread());
        let found = own.find(|it| it.addresses.contains(&address));
        found.map(|it| it.addresses.clone())
    }
}

impl Runtime {
    /// Lets kernels use what the calling thread has locked.
    pub fn register_own_locks(&self) {
        let mut locks = lock(&self.locks.0);
        let is_due = |it: &&mut Lock| it.thread == this_thread() && !it.is_registered;
        for due in locks.iter_mut().filter(is_due) {
            let Range { start, end } = due.addresses;
            let first = std::ptr::with_exposed_provenance_mut(start as usize);
            // SAFETY: whoever added the lock vouches for the range.
            let registered = unsafe { self.core.device.register_host(first, end - start) };
            // It fails where the device can reach the memory already.
            due.is_registered = registered.is_ok();
        }
    }

    pub fn unlock(&self, start: u64) -> Result {
        let mut locks = lock(&self.locks.0);
        let matching = (locks.iter().enumerate()).filter(|(_, it)| it.addresses.start == start);
        let found = matching.max_by_key(|(_, it)| it.thread == this_thread());
        let (index, _) = found.ok_or(Error::InvalidArgument)?;
        let removed = locks.remove(index);
        drop(locks);
        if removed.is_registered {
            // The program may unmap the memory as soon as this returns.
            self.core.queues.synchronize();
            self.core.device.free(start)?;
        }
        Ok(())
    }
}
