//! Says which launches and copies the host has put in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use devrt_emulator::Observer;
use devrt_finding::Location;

use crate::checker::Sink;
use crate::mappings::Mappings;

pub struct Order {
    next: AtomicU64,
}

/// A launch or a copy.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Rises in the order in which operations begin. Of two that overlap in time, the later lists
    /// the earlier as unordered.
    pub id: u64,
    /// The earlier operations that do not happen before this one.
    pub unordered: Vec<u64>,
    /// The directive that asked for it.
    pub directive: Option<Location>,
    /// For a copy: whether it only begins or ends a mapping, which the host library orders with
    /// all that use the mapping.
    pub is_part_of_mapping: bool,
}

impl Order {
    pub fn new(_sink: Arc<dyn Sink>, _mappings: Arc<Mappings>) -> Self {
        Self { next: 1.into() }
    }

    /// To be called once for each operation, in [`Observer::launch_started`] or
    /// [`Observer::copied`], on the thread of that event.
    pub fn begin(&self) -> Operation {
        Operation {
            id: self.next.fetch_add(1, Ordering::Relaxed),
            unordered: Vec::new(),
            directive: None,
            is_part_of_mapping: false,
        }
    }

    pub fn end(&self, _id: u64) {}

    /// Whether an operation that has ended happens before all that can still begin.
    pub fn is_settled(&self, _id: u64) -> bool {
        true
    }
}

impl Observer for Order {}
