//! Decides when to look for the bytes that `nowait` kernels may be blamed for.
//!
//! The moment is when the program makes a target task while no other is unfinished: all tasks up
//! to the next such moment come later. Which mappings they will use is not known, so all are
//! compared, within an allowance that keeps the cost in step with the program's own work.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const FIRST_ALLOWANCE: u64 = 256 << 20;
const ALLOWANCE_PER_TASK: u64 = 64 << 10;
/// Looking at a mapping costs about as much as comparing this many bytes.
const COST_PER_MAPPING: u64 = 4 << 10;

pub struct Deferred {
    /// A task that never reaches the device stays unfinished, which only makes findings rarer.
    unfinished: AtomicU64,
    /// In bytes.
    allowance: AtomicU64,
    /// What comparing all mappings would take of it.
    cost: AtomicU64,
}

impl Deferred {
    pub fn new() -> Self {
        Self {
            unfinished: 0.into(),
            allowance: FIRST_ALLOWANCE.into(),
            cost: 0.into(),
        }
    }

    pub fn mapped(&self, bytes: usize) {
        self.cost
            .fetch_add(bytes as u64 + COST_PER_MAPPING, Relaxed);
    }

    pub fn unmapped(&self, bytes: usize) {
        self.cost
            .fetch_sub(bytes as u64 + COST_PER_MAPPING, Relaxed);
    }

    /// For bytes that the program has copied.
    pub fn earn(&self, bytes: u64) {
        self.allowance.fetch_add(bytes, Relaxed);
    }

    /// Whether to compare now.
    pub fn task_made(&self) -> bool {
        self.earn(ALLOWANCE_PER_TASK);
        let pay = |left: u64| left.checked_sub(self.cost.load(Relaxed));
        self.unfinished.fetch_add(1, Relaxed) == 0
            && self.allowance.fetch_update(Relaxed, Relaxed, pay).is_ok()
    }

    pub fn task_finished(&self) {
        _ = (self.unfinished).fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
    }
}
