//! Follows the program's `map` clauses.

mod watcher;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use devrt_emulator::Observer;
use devrt_finding::Location;

use crate::checker::Sink;

pub use watcher::{Direction, HostCopy, KernelWrites, Watcher};

pub struct Mappings {
    watcher: OnceLock<Arc<dyn Watcher>>,
}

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
    pub addresses: Range<u64>,
    /// Where it starts on the host, if it has a place there.
    pub host: Option<u64>,
}

impl Mappings {
    pub fn new(_sink: Arc<dyn Sink>) -> Self {
        Self {
            watcher: OnceLock::new(),
        }
    }

    /// There is room for one.
    pub fn watch(&self, watcher: Arc<dyn Watcher>) {
        assert!(self.watcher.set(watcher).is_ok());
    }

    /// The driver does each copy to or from the host's own memory inside this.
    pub fn copy<T>(&self, copy: HostCopy, carry_out: impl FnOnce() -> T) -> T {
        self.watcher.get().inspect(|it| it.copying(&copy));
        let outcome = carry_out();
        self.watcher.get().inspect(|it| it.copied(&copy));
        outcome
    }

    /// The program has freed or unmapped this memory of the host's. It takes no lock and allocates
    /// nothing unless some of it is mapped.
    pub fn host_freed(&self, _host: Range<u64>) {}

    /// It may be called during any event of the emulator, on any thread.
    pub fn mapped_at(&self, _device_address: u64) -> Option<Mapped> {
        None
    }
}

impl Observer for Mappings {}
