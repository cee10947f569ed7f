//! A [`History`] for each chunk of global memory, made when a kernel first touches its page.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use devrt_emulator::{Extent, Origin};

use super::deliberate::is_deliberate;
use super::history::{History, Judge, Race};
use super::lock;
use super::read_log::Reads;
use super::record::{CHUNK, Kind, Record};
use super::view::Time;

const PAGE_CHUNKS: usize = 512;
const FETCH_DISTANCE: u64 = 4 * CHUNK;
/// Reads are put off until they take this much memory, or twice the allocation's if that is more.
const LEAST_LOG_BYTES: u64 = 256 << 10;
/// Host memory that kernels share is not announced, and gets its shadow in pieces of this size.
const HOST_PIECE: u64 = 2 << 20;

#[derive(Default)]
pub struct Chunk {
    /// The first block of the launch whose reads can be passed over, or 0.
    ignores_reads_of: AtomicU64,
    pub history: Mutex<History>,
}

impl Chunk {
    /// For an access in the launch that starts at `first_block`.
    #[inline(always)]
    pub fn add(&self, record: Record, first_block: u64, judge: &mut impl Judge) {
        let is_read = record.stamp.kind() == Kind::Read;
        if !is_read || self.ignores_reads_of.load(Ordering::Relaxed) != first_block {
            let mut history = lock(&self.history);
            let ignored = if history.add(record, judge) {
                first_block
            } else {
                0
            };
            self.ignores_reads_of.store(ignored, Ordering::Relaxed);
        }
    }
}

/// Judges reads that no write has come near.
struct Unwritten {
    floor: Time,
    settled_blocks: u64,
}

impl Judge for Unwritten {
    fn floor(&self) -> Time {
        self.floor
    }

    fn settled_blocks(&self) -> u64 {
        self.settled_blocks
    }

    fn is_earlier(&self, _: u64) -> bool {
        false
    }

    fn knows(&self, _: usize, _: &Record, _: usize) -> bool {
        true
    }

    fn found(&mut self, _: &Race) {}
}

/// That of one allocation.
pub struct Shadow {
    pub extent: Extent,
    pub has_deliberate_races: AtomicBool,
    /// The first block of the latest launch for which reads cannot be put off.
    entered_for: AtomicU64,
    put_off: Mutex<Vec<Reads>>,
    pages: Box<[OnceLock<Box<[Chunk]>>]>,
}

impl Shadow {
    fn new(extent: Extent) -> Self {
        let pages = chunks(&extent.addresses).div_ceil(PAGE_CHUNKS);
        Self {
            has_deliberate_races:
                matches!(&extent.origin, Origin::Variable(name) if is_deliberate(name)).into(),
            entered_for: 0.into(),
            put_off: Mutex::default(),
            pages: (0..pages).map(|_| OnceLock::new()).collect(),
            extent,
        }
    }

    /// Whether nothing that a read could race with has written it.
    #[inline(always)]
    pub fn can_put_off_reads(&self, settled_blocks: u64) -> bool {
        self.entered_for.load(Ordering::Acquire) < settled_blocks
    }

    /// Returns whether it has taken the reads, which are of one block.
    pub fn put_off<'r>(&self, reads: impl Iterator<Item = &'r Reads>, settled_blocks: u64) -> bool {
        let mut all = lock(&self.put_off);
        if !self.can_put_off_reads(settled_blocks) {
            return false;
        }
        if all
            .last()
            .is_some_and(|it| it.stamp.block() < settled_blocks)
        {
            all.retain(|it| it.stamp.block() >= settled_blocks);
        }
        all.extend(reads);
        let bytes = size_of_val(&all[..]) as u64;
        drop(all);
        if bytes > (2 * self.extent.size()).max(LEAST_LOG_BYTES) {
            self.enter_reads(settled_blocks, settled_blocks);
        }
        true
    }

    /// To be called before a write by the launch that starts at `first_block`, or a copy beside it.
    #[inline(always)]
    pub fn enter_reads(&self, first_block: u64, settled_blocks: u64) {
        if self.entered_for.load(Ordering::Acquire) < first_block {
            self.enter_reads_now(first_block, settled_blocks);
        }
    }

    #[cold]
    fn enter_reads_now(&self, first_block: u64, settled_blocks: u64) {
        let mut all = lock(&self.put_off);
        for reads in std::mem::take(&mut *all) {
            if reads.stamp.block() >= settled_blocks {
                let mut judge = Unwritten {
                    floor: reads.floor,
                    settled_blocks,
                };
                reads.each_record(|address, record| {
                    if let Some(chunk) = self.chunk(address) {
                        chunk.add(record, first_block, &mut judge);
                    }
                });
            }
        }
        self.entered_for.fetch_max(first_block, Ordering::Release);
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

    /// Has the host fetch the chunks that the next warp is likely to need after these.
    #[inline(always)]
    pub fn fetch_beyond(&self, address: u64) {
        #[cfg(target_arch = "x86_64")]
        if let Some(chunk) = self.touched_chunk(address + FETCH_DISTANCE) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            for offset in (0..2 * size_of::<Chunk>()).step_by(64) {
                let line = std::ptr::from_ref(chunk).cast::<i8>().wrapping_add(offset);
                // SAFETY: every x86-64 host has the instruction, and it takes any address.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(line) };
            }
        }
    }

    #[inline(always)]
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
