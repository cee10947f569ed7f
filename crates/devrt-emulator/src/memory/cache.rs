//! One worker's recent allocations, so that an access seldom locks the table.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::host::{self, Mapping};
use super::{Allocation, Memory, Origin, Window};

const ENTRIES: usize = 64;
const HINTS: usize = 256;

pub struct Cache<'a> {
    memory: &'a Memory,
    /// The first is the kernel's parameters, which are in no table and are never replaced.
    entries: Vec<Arc<Allocation>>,
    replaced: usize,
    /// The entry that an instruction used last, by its index.
    hints: [u8; HINTS],
    mappings: Vec<Mapping>,
}

impl<'a> Cache<'a> {
    pub fn new(memory: &'a Memory, parameters: Arc<Allocation>) -> Self {
        Self {
            memory,
            entries: vec![parameters],
            replaced: 0,
            hints: [0; HINTS],
            mappings: Vec::new(),
        }
    }

    /// The window around an address. Its bytes stay valid until the next call.
    #[inline(always)]
    pub fn window(&mut self, address: u64, instruction: u32) -> Option<&Window> {
        let hint = instruction as usize % HINTS;
        if !self.entries[usize::from(self.hints[hint])].serves(address) {
            self.hints[hint] = self.search(address)? as u8;
        }
        Some(self.entries[usize::from(self.hints[hint])].window())
    }

    fn search(&mut self, address: u64) -> Option<usize> {
        if let Some(index) = self.entries.iter().position(|entry| entry.serves(address)) {
            return Some(index);
        }
        let found = self
            .memory
            .find(address)
            .or_else(|| self.host_mapping(address))?;
        if self.entries.len() < ENTRIES {
            self.entries.push(found);
            return Some(self.entries.len() - 1);
        }
        self.replaced = self.replaced % (ENTRIES - 1) + 1;
        self.entries[self.replaced] = found;
        Some(self.replaced)
    }

    fn host_mapping(&mut self, address: u64) -> Option<Arc<Allocation>> {
        if !self.memory.shares_all_host_memory.load(Ordering::Relaxed) {
            return None;
        }
        let holds = |mapping: &&Mapping| mapping.addresses.contains(&address);
        if self.mappings.iter().find(holds).is_none() {
            self.mappings = host::mappings();
        }
        let Mapping {
            addresses,
            writable,
        } = self.mappings.iter().find(holds)?;
        let origin = Origin::Mapping {
            writable: *writable,
        };
        let (start, size) = (addresses.start as *mut u8, addresses.end - addresses.start);
        // SAFETY: the range was mapped during this launch, and the caller of
        // `Device::share_all_host_memory` promised that it stays so while kernels use it.
        Some(Arc::new(unsafe {
            Allocation::borrowed(start, size, origin)
        }))
    }
}
