//! Finds the host reading what a `nowait` directive has copied back, before anything has waited for it.
//!
//! That is a `race`, but it is seen as a stale read is: the bytes that the copy changed stay
//! watched until the task is joined.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use devrt_finding::{Finding, Location, Rule};
use devrt_hooks::memory::{HostMemory, StaleBytes};
use devrt_hooks::tasks::Actor;

use crate::mappings::HostCopy;
use crate::order::Order;

/// Each costs protected pages, and a look at every join.
const MOST_WATCHED: usize = 64;

pub struct EarlyReads {
    order: Arc<Order>,
    memory: &'static dyn HostMemory,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The copies that are under way, by the host's address, each with the bytes that it found.
    copying: HashMap<u64, (Arrived, Vec<u8>)>,
    watched: Vec<Arrived>,
}

struct Arrived {
    host: Range<u64>,
    name: String,
    directive: Location,
    step: u64,
}

impl EarlyReads {
    pub fn new(order: Arc<Order>, memory: &'static dyn HostMemory) -> Self {
        let state = Mutex::default();
        Self {
            order,
            memory,
            state,
        }
    }

    /// During a pause, before a copy of the kernels' changes to `name`.
    pub fn copying_back(&self, copy: &HostCopy, name: &str) {
        let Some(request) = self.order.deferred_request() else {
            return;
        };
        let Some(directive) = request.directive().filter(|it| it.is_nowait) else {
            return;
        };
        let arrived = Arrived {
            host: copy.host..copy.host + copy.bytes,
            name: name.to_owned(),
            directive: directive.location.clone(),
            step: request.step(),
        };
        // SAFETY: the copy is about to write these bytes, and their pages are open.
        let old = unsafe { host_bytes(copy) }.to_vec();
        self.state().copying.insert(copy.host, (arrived, old));
    }

    /// During the same pause, after any copy.
    pub fn copied(&self, copy: &HostCopy) {
        self.release(&(copy.host..copy.host.saturating_add(copy.bytes)));
        let Some((arrived, old)) = self.state().copying.remove(&copy.host) else {
            return;
        };
        if old.len() as u64 != copy.bytes {
            return;
        }
        // SAFETY: the copy has just written these bytes, and their pages are open.
        let words = old.chunks(64).zip(unsafe { host_bytes(copy) }.chunks(64));
        let changed = Vec::from_iter(words.map(|(old, new)| {
            let bytes = old.iter().zip(new).enumerate();
            bytes.fold(0, |word, (bit, (a, b))| word | u64::from(a != b) << bit)
        }));
        self.memory.watch(&StaleBytes {
            range: arrived.host.clone(),
            written: &changed,
            stale: &changed,
            mapping: arrived.host.clone(),
        });
        let mut state = self.state();
        state.watched.push(arrived);
        let oldest = (state.watched.len() > MOST_WATCHED).then(|| state.watched.remove(0));
        drop(state);
        if let Some(oldest) = oldest {
            self.memory.forget(oldest.host);
        }
    }

    /// Before these bytes are watched for another reason.
    pub fn release(&self, host: &Range<u64>) {
        self.take(|it| it.host.start < host.end && host.start < it.host.end);
    }

    pub fn release_joined(&self, waiter: Actor) {
        if !self.state().watched.is_empty() {
            let is_joined = self.order.joined_by(waiter);
            self.take(|it| is_joined(it.step));
        }
    }

    /// This thread reads a watched byte. `place` says where, unless it is no code of the program's.
    pub fn read(&self, address: u64, place: impl FnOnce() -> Option<Location>) -> Option<Finding> {
        let arrived = self.take(|it| it.host.contains(&address)).pop()?;
        if self.order.caller_may_follow(arrived.step) {
            return None;
        }
        let name = arrived.name;
        let message = format!(
            "the host reads `{name}` before it has waited for the task that copies it back"
        );
        let finding = Finding::new(Rule::Race, message)
            .mention(place()?, "this may read the old value")
            .mention(arrived.directive, "a deferred task copies it back here")
            .help("put a `taskwait` before the read, or read it in a task with a `depend` clause on the data");
        Some(Finding {
            variable: Some(name),
            ..finding
        })
    }

    /// Stops watching those that are chosen.
    fn take(&self, is_chosen: impl Fn(&Arrived) -> bool) -> Vec<Arrived> {
        let taken = Vec::from_iter(self.state().watched.extract_if(.., |it| is_chosen(it)));
        for arrived in &taken {
            self.memory.forget(arrived.host.clone());
        }
        taken
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// # Safety
/// The host's side of the copy is readable while the result is used.
unsafe fn host_bytes(copy: &HostCopy) -> &[u8] {
    // SAFETY: the caller vouches for it.
    unsafe { std::slice::from_raw_parts(copy.host as *const u8, copy.bytes as usize) }
}
