//! Counts the watched pages in a way that can be read without the lock, as each `free` has to.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::pages::PAGE;

const BUCKETS: usize = 4096;
/// One large array fills all buckets of the finer kind, but few of the coarser.
const GRAINS: [u64; 2] = [PAGE << 10, PAGE];

static TOTAL: AtomicU32 = AtomicU32::new(0);
static COUNTS: [[AtomicU32; BUCKETS]; GRAINS.len()] =
    [const { [const { AtomicU32::new(0) }; _] }; _];

fn counters(page: u64) -> impl Iterator<Item = &'static AtomicU32> {
    let buckets = COUNTS.iter().zip(GRAINS);
    let buckets = buckets.map(move |(counts, grain)| &counts[(page / grain) as usize % BUCKETS]);
    buckets.chain([&TOTAL])
}

pub fn add(page: u64) {
    counters(page).for_each(|it| _ = it.fetch_add(1, Relaxed));
}

pub fn remove(page: u64) {
    counters(page).for_each(|it| _ = it.fetch_sub(1, Relaxed));
}

/// It may err towards yes.
pub fn may_hold(range: &Range<u64>) -> bool {
    let is_counted = |(counts, grain): (&[AtomicU32; BUCKETS], u64)| {
        let mut numbers = (range.start / grain..range.end.div_ceil(grain)).take(BUCKETS);
        numbers.any(|number| counts[number as usize % BUCKETS].load(Relaxed) > 0)
    };
    TOTAL.load(Relaxed) > 0 && COUNTS.iter().zip(GRAINS).all(is_counted)
}
