//! One host thread's quick way to the shadow of an address.

use std::sync::Arc;

use super::record::Stamp;
use super::shadow::{Shadow, Shadows};

const SITES: usize = 64;
const MEGABYTES: usize = 512;

pub struct RecentShadows {
    /// An instruction mostly keeps to one allocation, however large.
    by_site: [Option<Arc<Shadow>>; SITES],
    /// For one whose lanes each have a small one. No two allocations share a megabyte.
    by_megabyte: [Option<Arc<Shadow>>; MEGABYTES],
}

impl RecentShadows {
    pub fn new() -> Self {
        Self {
            by_site: [const { None }; SITES],
            by_megabyte: [const { None }; MEGABYTES],
        }
    }

    #[inline(always)]
    pub fn at(&mut self, all: &Shadows, stamp: Stamp, address: u64) -> &Arc<Shadow> {
        let is_other = |it: &mut Arc<Shadow>| !it.extent.addresses.contains(&address);
        let of_site = &mut self.by_site[stamp.site() as usize % SITES];
        of_site.take_if(is_other);
        of_site.get_or_insert_with(|| {
            let recent = &mut self.by_megabyte[(address >> 20) as usize % MEGABYTES];
            recent.take_if(is_other);
            (recent.get_or_insert_with(|| all.find_or_make(address))).clone()
        })
    }
}
