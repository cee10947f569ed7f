//! A [`History`] for each chunk of global memory, made when a kernel first touches its page.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use devrt_emulator::{Extent, Origin};

use super::deliberate::is_deliberate;
use super::history::History;
use super::record::CHUNK;

const PAGE_CHUNKS: usize = 512;
/// Host memory that kernels share is not announced, and gets its shadow in pieces of this size.
const HOST_PIECE: u64 = 2 << 20;

#[derive(Default)]
pub struct Chunk {
    /// The first block of the launch whose reads can be passed over, or 0.
    pub ignores_reads_of: AtomicU64,
    pub history: Mutex<History>,
}

/// That of one allocation.
pub struct Shadow {
    pub extent: Extent,
    pub has_deliberate_races: AtomicBool,
    pages: Box<[OnceLock<Box<[Chunk]>>]>,
}

impl Shadow {
    fn new(extent: Extent) -> Self {
        let pages = chunks(&extent.addresses).div_ceil(PAGE_CHUNKS);
        Self {
            has_deliberate_races:
                matches!(&extent.origin, Origin::Variable(name) if is_deliberate(name)).into(),
            pages: (0..pages).map(|_| OnceLock::new()).collect(),
            extent,
        }
    }

    #[inline(always)]
    fn place(&self, address: u64) -> (usize, usize) {
        let index = (address / CHUNK).wrapping_sub(self.extent.addresses.start / CHUNK) as usize;
        (index / PAGE_CHUNKS, index % PAGE_CHUNKS)
    }

    #[inline(always)]
    pub fn chunk(&self, address: u64) -> Option<&Chunk> {
        let (page, index) = self.place(address);
        let make = || {
            let count = (chunks(&self.extent.addresses) - page * PAGE_CHUNKS).min(PAGE_CHUNKS);
            (0..count).map(|_| Chunk::default()).collect()
        };
        self.pages.get(page)?.get_or_init(make).get(index)
    }

    pub fn touched_chunk(&self, address: u64) -> Option<&Chunk> {
        let (page, index) = self.place(address);
        self.pages.get(page)?.get()?.get(index)
    }
}

fn chunks(addresses: &Range<u64>) -> usize {
    (addresses.end.div_ceil(CHUNK) - addresses.start / CHUNK) as usize
}

/// By the address at which each starts.
#[derive(Default)]
pub struct Shadows(RwLock<BTreeMap<u64, Arc<Shadow>>>);

impl Shadows {
    pub fn insert(&self, extent: Extent) -> Arc<Shadow> {
        let shadow = Arc::new(Shadow::new(extent));
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.insert(shadow.extent.addresses.start, shadow.clone());
        shadow
    }

    pub fn remove(&self, extent: &Extent) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.remove(&extent.addresses.start);
    }

    pub fn find(&self, address: u64) -> Option<Arc<Shadow>> {
        holding(
            &self.0.read().unwrap_or_else(PoisonError::into_inner),
            address,
        )
    }

    /// For an address that a kernel has used.
    pub fn find_or_make(&self, address: u64) -> Arc<Shadow> {
        self.find(address).unwrap_or_else(|| {
            let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if let Some(shadow) = holding(&all, address) {
                return shadow;
            }
            let piece = address - address % HOST_PIECE;
            let below = all.range(..address).next_back();
            let start = below.map_or(piece, |(_, it)| it.extent.addresses.end.max(piece));
            let above = all.range(address..).next();
            let end = above.map_or(u64::MAX, |(&start, _)| start);
            let shadow = Arc::new(Shadow::new(Extent {
                addresses: start..end.min(piece + HOST_PIECE),
                origin: Origin::Mapping { writable: true },
            }));
            all.insert(start, shadow.clone());
            shadow
        })
    }
}

fn holding(all: &BTreeMap<u64, Arc<Shadow>>, address: u64) -> Option<Arc<Shadow>> {
    let (_, shadow) = all.range(..=address).next_back()?;
    (address < shadow.extent.addresses.end).then(|| shadow.clone())
}
