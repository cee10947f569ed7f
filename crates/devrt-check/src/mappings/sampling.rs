//! Spares launches most comparisons of a large mapping that the host leaves alone.
//!
//! After a copy, a stretch is compared whole by the first, second, fourth, eighth... launch that
//! reads it. The others look at a sample, and go on only if that differs. Stale bytes stay stale
//! until the next copy, so a small change is found late, and missed only if the launches end first.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::bits;
use super::contents::{Contents, STRETCH};

/// Smaller mappings are always compared whole.
pub const LARGE_BYTES: usize = 4 << 20;
const SAMPLE_BYTES: usize = 256;
/// It is odd, so that the samples come to cover the stretch.
const SAMPLE_STEP: usize = 23;

pub struct Sampling {
    /// For each stretch, the launches that have found it clean in a row. Empty if it is small.
    streaks: Box<[AtomicU64]>,
}

impl Sampling {
    pub fn new(contents: &Contents) -> Self {
        let is_large = contents.bytes > LARGE_BYTES;
        let streaks = bits::zeros(if is_large { contents.stretches() } else { 0 });
        Self { streaks }
    }

    /// The bytes of a stretch to look at first, unless it is due to be compared whole.
    pub fn sample(&self, stretch: usize, bytes: Range<usize>) -> Option<Range<usize>> {
        let visit = self.streaks.get(stretch)?.load(Relaxed) as usize + 1;
        let start = bytes.start + (visit + stretch) * SAMPLE_STEP * SAMPLE_BYTES % STRETCH;
        (!visit.is_power_of_two() && bytes.len() == STRETCH).then_some(start..start + SAMPLE_BYTES)
    }

    pub fn found_clean(&self, stretch: usize) {
        (self.streaks.get(stretch)).inspect(|streak| _ = streak.fetch_add(1, Relaxed));
    }

    /// After a copy, or when stale bytes have been found.
    pub fn start_again(&self, bytes: Range<usize>) {
        let stretches = bytes.start / STRETCH..bytes.end.div_ceil(STRETCH);
        let streaks = self.streaks.get(stretches).unwrap_or_default();
        streaks.iter().for_each(|streak| streak.store(0, Relaxed));
    }
}
