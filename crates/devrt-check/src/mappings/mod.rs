//! Follows the program's `map` clauses.

use std::sync::Arc;

use devrt_emulator::Observer;
use devrt_finding::Location;

use crate::checker::Sink;

pub struct Mappings {}

/// The item of a clause that some device memory belongs to.
#[derive(Clone, Debug)]
pub struct Mapped {
    /// As the user wrote it, such as `field[0:n]`.
    pub name: String,
    /// Such as `map(from:)`.
    pub clause: String,
    /// Whether the compiler chose the clause.
    pub is_implicit: bool,
    /// The one that made the mapping.
    pub directive: Location,
    /// Its device addresses.
    pub addresses: std::ops::Range<u64>,
}

impl Mappings {
    pub fn new(_sink: Arc<dyn Sink>) -> Self {
        Self {}
    }

    /// It may be called during any event of the emulator, on any thread.
    pub fn mapped_at(&self, _device_address: u64) -> Option<Mapped> {
        None
    }
}

impl Observer for Mappings {}
