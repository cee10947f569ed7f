//! Says how each access is ordered, and which instructions are fences.
//!
//! This reads backwards the tables under "Memory Model" in LLVM's "User Guide for AMDGPU Backend".
//! They give these marks to an atomic load or store outside LDS, and none to one within it:
//!
//! | | gfx90a | gfx942 | gfx1100 |
//! |---|---|---|---|
//! | Load for the workgroup | | `sc0` | `glc` |
//! | Load for the device or system | `glc` | `sc1` | `glc` |
//! | Store | | `sc0` or `sc1` | |
//! | Volatile | `glc` on a load | `sc0 sc1` | `dlc` |
//!
//! An acquire is a relaxed access and then an invalidation of caches. A release is mostly just a
//! wait, which cannot be told from any other.

use devrt_simt::{Order, Scope};

use super::listing::Listing;
use crate::decode::Architecture::{self, Gfx90a, Gfx942};
use crate::decode::Segment;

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
        let is_marked = match self.architecture {
            Gfx942 => cache.glc || cache.scc,
            // With `slc`, the bits are a hint that the data will not be needed soon.
            _ => (cache.glc || cache.dlc) && !cache.slc,
        };
        let mut data = instruction.results.iter().chain(&instruction.sources);
        let could_be_atomic = data.all(|operand| operand.registers <= 2);
        let is_load = instruction.sources.is_empty();
        Some(match (memory.segment, self.architecture) {
            (Segment::Lds, _) if is_atomic => (Order::Relaxed, Scope::Block),
            _ if is_atomic => (Order::Relaxed, Scope::System),
            _ if is_marked => (Order::Volatile, Scope::System),
            (Segment::Flat | Segment::Global, architecture) if could_be_atomic => {
                match (architecture, is_load) {
                    (Gfx90a, true) => (Order::Plain, Scope::Block),
                    (Gfx942, _) | (_, true) => (Order::Plain, Scope::Thread),
                    (_, false) => (Order::Plain, Scope::System),
                }
            }
            _ => (Order::Plain, Scope::Thread),
        })
    }

    /// The fence that the instruction at `index` is, if it is one.
    pub fn of_fence(&self, index: usize) -> Option<(Order, Scope)> {
        let instruction = self.listing.get(index)?;
        Some(match instruction.name {
            "buffer_wbl2" => (Order::Release, Scope::System),
            "buffer_gl0_inv" => (Order::Acquire, Scope::Block),
            "buffer_inv" if !instruction.memory.as_deref()?.cache.scc => {
                (Order::Acquire, Scope::Block)
            }
            "buffer_inv" | "buffer_invl2" | "buffer_wbinvl1" | "buffer_wbinvl1_vol"
            | "buffer_gl1_inv" => (Order::Acquire, Scope::System),
            // By this our runtime shows where the lanes of a wave wait for each other.
            "s_setprio" => (Order::AcquireRelease, Scope::Thread),
            _ => return None,
        })
    }
}
