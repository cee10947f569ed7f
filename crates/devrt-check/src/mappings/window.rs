//! What one instruction has lately used, so that most reads need only a range test.

use std::ops::Range;
use std::sync::Arc;

use devrt_emulator::observe::{Accessed, Action};

use super::contents::STRETCH;
use super::label::Label;
use super::mapping::Mapping;
use super::stale_device::Reader;
use super::table::Table;

/// A mapping, or the gap between two.
#[derive(Default)]
pub struct Window {
    pub addresses: Range<u64>,
    pub mapping: Option<Arc<Mapping>>,
    /// Not if the launch's own directive has made the mapping.
    pub may_be_stale: bool,
    /// Whether an allocation lies wholly inside it or outside, as the lanes of one event then do.
    is_alone: bool,
    /// Addresses whose reads have nothing more to tell in this launch.
    quiet: Range<u64>,
    is_all_quiet: bool,
    /// Reads outside `quiet` since that was last widened as far as it goes.
    misses: usize,
}

impl Window {
    /// `directive` is the number of the launch's, if it has one.
    #[cold]
    pub fn at(address: u64, table: &Table, directive: Option<u64>) -> Self {
        let is_divided = table.block_at(address).is_some_and(|block| {
            matches!(block.label, Label::Routine { .. })
                && !table.mappings_in(block.addresses.clone()).is_empty()
        });
        let mut window = Self {
            is_alone: !is_divided,
            ..Self::default()
        };
        match table.mapping_at(address) {
            Some(mapping) => {
                window.addresses = mapping.addresses.clone();
                window.may_be_stale = directive.is_some_and(|number| number != mapping.maker);
                window.mapping = Some(mapping.clone());
            }
            None => {
                window.addresses = table.gap_at(address);
                window.set_quiet(window.addresses.clone());
            }
        }
        window
    }

    /// Whether there is surely nothing to learn from an event whose first lane has this address.
    #[inline(always)]
    pub fn is_quiet(&self, event: &Accessed, first: u64) -> bool {
        self.quiet.contains(&first)
            && (event.action == Action::Read || self.mapping.is_none())
            && (self.is_all_quiet || self.holds_all_lanes(event))
    }

    #[inline(always)]
    fn holds_all_lanes(&self, event: &Accessed) -> bool {
        let lanes = event.site.lanes;
        let (first, last) = (lanes.trailing_zeros() as usize, lanes.ilog2() as usize);
        let (low, high) = (
            self.quiet.start,
            self.quiet.end.wrapping_sub(event.access.bytes()),
        );
        // Its top bit is set for an address outside. Idle lanes between may spoil it, at no risk.
        let outside = |lane| {
            let address = event.address(lane);
            address.wrapping_sub(low) | high.wrapping_sub(address)
        };
        let any = match event.step() {
            Some(_) => outside(first) | outside(last),
            None => (first..last + 1).fold(0, |any, lane| any | outside(lane)),
        };
        any >> 63 == 0
    }

    /// The same for a read elsewhere in the mapping, as in a loop that strides over the grid.
    #[inline]
    pub fn is_clean(&mut self, event: &Accessed, first: u64, reader: &Reader) -> bool {
        let Some(mapping) = self.mapping.as_ref().filter(|it| !it.sends.has_any()) else {
            return false;
        };
        let last = event.address(event.site.lanes.ilog2() as usize);
        let stretch = |address: u64| address.wrapping_sub(self.addresses.start) as usize / STRETCH;
        self.misses += 1;
        event.action == Action::Read
            && event.step().is_some()
            && self.misses < mapping.contents.stretches()
            && self.addresses.contains(&first)
            && stretch(first) == stretch(last)
            && reader.is_clean(mapping, stretch(first))
    }

    /// After a read that was not known to be quiet, at an address in the window.
    pub fn learn(&mut self, address: u64, reader: &Reader) {
        let Some(mapping) = self.mapping.as_ref().filter(|it| !it.sends.has_any()) else {
            return;
        };
        if !self.may_be_stale {
            return self.set_quiet(self.addresses.clone());
        }
        let (start, stretches) = (self.addresses.start, mapping.contents.stretches());
        let stretch = (address - start) as usize / STRETCH;
        let is_clean = |&stretch: &usize| reader.is_clean(mapping, stretch);
        if !is_clean(&stretch) {
            return;
        }
        // The search is paid for by as many misses as it may take steps.
        let reach = if self.misses >= stretches {
            std::mem::take(&mut self.misses)
        } else {
            1
        };
        let below = (0..stretch).rev().take(reach).take_while(is_clean).count();
        let above = (stretch + 1..stretches)
            .take(reach)
            .take_while(is_clean)
            .count();
        let address_of = |stretch| self.addresses.end.min(start + (stretch * STRETCH) as u64);
        let found = address_of(stretch - below)..address_of(stretch + 1 + above);
        let is_joined = found.start <= self.quiet.end && self.quiet.start <= found.end;
        self.set_quiet(match is_joined {
            true => found.start.min(self.quiet.start)..found.end.max(self.quiet.end),
            false => found,
        });
    }

    fn set_quiet(&mut self, quiet: Range<u64>) {
        self.is_all_quiet = self.is_alone && quiet == self.addresses;
        self.quiet = quiet;
    }
}
