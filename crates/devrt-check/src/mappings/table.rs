//! The mappings, and the other device memory that has a name, by device address.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::label::{Label, Mapped};
use super::mapping::Mapping;

/// Each is keyed by its start.
#[derive(Default)]
pub struct Table {
    pub mappings: BTreeMap<u64, Arc<Mapping>>,
    /// Memory with no side on the host. `omp_target_associate_ptr` makes mappings within it.
    pub blocks: BTreeMap<u64, Block>,
    /// The ends of the host's ranges that the device can reach.
    pub pinned: BTreeMap<u64, u64>,
}

pub struct Block {
    pub addresses: Range<u64>,
    pub label: Label,
    /// The program has freed it, though a queue may not have yet.
    pub has_ended: bool,
}

impl Table {
    pub fn add_block(&mut self, addresses: Range<u64>, label: Label) {
        let block = Block {
            addresses,
            label,
            has_ended: false,
        };
        self.blocks.insert(block.addresses.start, block);
    }

    pub fn mapping_at(&self, address: u64) -> Option<&Arc<Mapping>> {
        let (_, mapping) = self.mappings.range(..=address).next_back()?;
        mapping.addresses.contains(&address).then_some(mapping)
    }

    pub fn block_at(&self, address: u64) -> Option<&Block> {
        let (_, block) = self.blocks.range(..=address).next_back()?;
        block.addresses.contains(&address).then_some(block)
    }

    pub fn mappings_in(&self, addresses: Range<u64>) -> Vec<Arc<Mapping>> {
        let mappings = self.mappings.range(..addresses.end).rev().map(|(_, it)| it);
        let overlapping = mappings.take_while(|it| it.addresses.end > addresses.start);
        overlapping.cloned().collect()
    }

    /// The addresses between the mappings on either side of one that is in none.
    pub fn gap_at(&self, address: u64) -> Range<u64> {
        let below = self.mappings.range(..=address).next_back();
        let above = self.mappings.range(address..).next();
        below.map_or(0, |(_, it)| it.addresses.end)..above.map_or(u64::MAX, |(&start, _)| start)
    }

    /// Whether the program has mapped or allocated it, rather than the runtime.
    pub fn is_data(&self, address: u64) -> bool {
        let is_allocated = |block: &Block| matches!(block.label, Label::Routine { .. });
        self.mapping_at(address).is_some() || self.block_at(address).is_some_and(is_allocated)
    }

    pub fn is_pinned(&self, host: u64) -> bool {
        let below = self.pinned.range(..=host).next_back();
        below.is_some_and(|(_, &end)| host < end)
    }

    pub fn mapped_at(&self, address: u64) -> Option<Mapped> {
        if let Some(mapping) = self.mapping_at(address) {
            return Some(mapping.item_at((address - mapping.addresses.start) as usize));
        }
        let block = self.block_at(address)?;
        Some(block.label.describe(&block.addresses, None, Some(address)))
    }
}
