//! Knows where each block of the heap starts and how long it is, without a lock.
//!
//! As in a sanitizer, this is kept in shadow memory, of which only the pages in use take room: an
//! eighth of the heap where blocks are small, and a 256th inside large ones.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU16, AtomicU64};

use devrt_hooks::memory::Block;

/// Blocks that are aligned less are left out.
const GRANULE: u64 = 16;
const PAGE: u64 = 4096;
const REGION: u64 = 1 << 28;

/// A granule's entry is 0, or else says that a block starts there: its length plus one, or `LARGE`.
const LARGE: u16 = 0x7fff;
const FREED: u16 = 0x8000;

struct Region {
    granules: [AtomicU16; (REGION / GRANULE) as usize],
    pages: [Page; (REGION / PAGE) as usize],
}

struct Page {
    /// The start of the last block that reached into it from an earlier page.
    reached_from: AtomicU64,
    /// The length of the last large block that started in it. There is no room for two.
    large_bytes: AtomicU64,
}

static REGIONS: [AtomicPtr<Region>; ((1 << 47) / REGION) as usize] =
    [const { AtomicPtr::new(null_mut()) }; _];
/// Set if there was no room for the shadow, which then has gaps.
static IS_INCOMPLETE: AtomicBool = AtomicBool::new(false);

fn region(address: u64) -> Option<&'static Region> {
    // SAFETY: a region is never unmapped, and zeros are valid for it.
    unsafe {
        REGIONS
            .get((address / REGION) as usize)?
            .load(Acquire)
            .as_ref()
    }
}

#[cold]
fn make_region(address: u64) -> Option<&'static Region> {
    let slot = REGIONS.get((address / REGION) as usize)?;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let (bytes, access) = (size_of::<Region>(), libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: it maps new memory. If another thread is quicker, it stays untouched.
    let new = unsafe { libc::mmap(null_mut(), bytes, access, flags, -1, 0) };
    if new == libc::MAP_FAILED {
        IS_INCOMPLETE.store(true, Relaxed);
        return None;
    }
    // SAFETY: it is only advice, without which one entry could take 2 MB.
    unsafe { libc::madvise(new, bytes, libc::MADV_NOHUGEPAGE) };
    _ = slot.compare_exchange(null_mut(), new.cast(), AcqRel, Acquire);
    region(address)
}

impl Region {
    fn granule(&self, address: u64) -> &AtomicU16 {
        &self.granules[(address % REGION / GRANULE) as usize]
    }

    fn page(&self, address: u64) -> &Page {
        &self.pages[(address % REGION / PAGE) as usize]
    }
}

pub fn add(start: u64, bytes: u64) -> Option<()> {
    let region = |address| region(address).or_else(|| make_region(address));
    (start != 0 && start.is_multiple_of(GRANULE)).then_some(())?;
    let first = region(start)?;
    let entry = match bytes < PAGE {
        true => bytes as u16 + 1,
        false => LARGE,
    };
    if entry == LARGE {
        first.page(start).large_bytes.store(bytes, Relaxed);
    }
    first.granule(start).store(entry, Relaxed);
    for page in ((start + 1).next_multiple_of(PAGE)..start + bytes).step_by(PAGE as usize) {
        region(page)?.page(page).reached_from.store(start, Relaxed);
    }
    Some(())
}

/// Returns its length.
pub fn remove(start: u64) -> Option<u64> {
    let block = starting_at(start).filter(|block| !block.is_freed)?;
    let entry = region(start)?.granule(start);
    entry.store(entry.load(Relaxed) | FREED, Relaxed);
    Some(block.range.end - start)
}

fn starting_at(start: u64) -> Option<Block> {
    let region = region(start).filter(|_| start.is_multiple_of(GRANULE))?;
    let entry = region.granule(start).load(Relaxed);
    let bytes = match entry & !FREED {
        0 => return None,
        LARGE => region.page(start).large_bytes.load(Relaxed),
        small => u64::from(small) - 1,
    };
    Some(Block {
        range: start..start + bytes,
        is_freed: entry & FREED != 0,
    })
}

/// A live block if there is one. Otherwise a freed one, whose memory may have gone to other uses.
pub fn holding(address: u64) -> Option<Block> {
    let region = region(address).filter(|_| !IS_INCOMPLETE.load(Relaxed))?;
    let granules = (address / PAGE * (PAGE / GRANULE)..=address / GRANULE).rev();
    let starts = granules.map(|it| it * GRANULE);
    let starts = starts.chain([region.page(address).reached_from.load(Relaxed)]);
    let blocks = starts.filter_map(starting_at);
    let holders = blocks.filter(|it| it.range.contains(&address) || it.range.start == address);
    holders.min_by_key(|block| block.is_freed)
}
