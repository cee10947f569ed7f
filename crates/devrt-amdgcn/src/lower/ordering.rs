//! Says how each access is ordered, and which instructions are fences.

use devrt_simt::{Order, Scope};

use super::listing::Listing;
use crate::decode::{Architecture, Segment};

pub struct Ordering<'a> {
    architecture: Architecture,
    listing: &'a Listing,
}

impl<'a> Ordering<'a> {
    pub fn new(architecture: Architecture, listing: &'a Listing) -> Self {
        Self {
            architecture,
            listing,
        }
    }

    /// For the load, store or atomic at `index`.
    pub fn of_access(&self, index: usize) -> Option<(Order, Scope)> {
        let instruction = self.listing.get(index)?;
        let memory = instruction.memory.as_deref()?;
        let cache = memory.cache;
        let is_atomic = instruction.name.starts_with("atomic");
        // Elsewhere, the first bit of a store is part of a hint that it will not be read soon.
        let has_scope_bits = self.architecture == Architecture::Gfx942;
        let passes_cache = cache.scc || cache.glc && (has_scope_bits || !cache.slc);
        Some(match memory.segment {
            Segment::Lds if is_atomic => (Order::Relaxed, Scope::Block),
            _ if is_atomic => (Order::Relaxed, Scope::System),
            _ if passes_cache => (Order::Volatile, Scope::System),
            _ => (Order::Plain, Scope::Thread),
        })
    }

    /// The fence that the instruction at `index` is, if it is one.
    pub fn of_fence(&self, index: usize) -> Option<(Order, Scope)> {
        let order = match self.listing.get(index)?.name {
            "buffer_wbl2" => Order::Release,
            "buffer_inv" | "buffer_invl2" | "buffer_wbinvl1" | "buffer_wbinvl1_vol"
            | "buffer_gl0_inv" | "buffer_gl1_inv" => Order::Acquire,
            _ => return None,
        };
        Some((order, Scope::System))
    }
}
