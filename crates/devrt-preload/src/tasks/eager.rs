//! Holds the creator of a target task until that task has run, as a fast device might.
//!
//! What a task maps is known only once it runs. Left alone, a program that forgets to wait would
//! usually read its results, or unmap its data, before then, and so before anything could watch.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A kernel may be waiting for its creator, so a wait has a limit, which each one in vain halves.
const FIRST_LIMIT: Duration = Duration::from_millis(500);

static PENDING: Mutex<Pending> = Mutex::new(Pending {
    target_tasks: BTreeSet::new(),
    host_tasks: 0,
    limit: FIRST_LIMIT,
});
static TARGET_TASK_FINISHED: Condvar = Condvar::new();

struct Pending {
    target_tasks: BTreeSet<u64>,
    host_tasks: u64,
    limit: Duration,
}

fn pending() -> MutexGuard<'static, Pending> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn created(id: u64, is_target: bool) {
    match is_target {
        true => _ = pending().target_tasks.insert(id),
        false => pending().host_tasks += 1,
    }
}

pub fn finished(id: u64) {
    let mut pending = pending();
    match pending.target_tasks.remove(&id) {
        true => TARGET_TASK_FINISHED.notify_all(),
        false => pending.host_tasks -= 1,
    }
}

pub fn submitted(id: u64, has_dependences: bool) {
    let pending = pending();
    // It may depend on a host task that only this thread would run.
    if (has_dependences && pending.host_tasks > 0) || pending.limit < Duration::from_millis(1) {
        return;
    }
    let limit = pending.limit;
    let waited =
        TARGET_TASK_FINISHED.wait_timeout_while(pending, limit, |it| it.target_tasks.contains(&id));
    let (mut pending, wait) = waited.unwrap_or_else(PoisonError::into_inner);
    if wait.timed_out() {
        pending.limit /= 2;
    }
}
