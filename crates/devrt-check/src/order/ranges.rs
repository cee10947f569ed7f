//! Sets of bytes: as bitmaps while a kernel adds to them, and as sorted ranges afterwards.

use std::collections::HashMap;
use std::ops::Range;

const PAGE_BYTES: u64 = 4096;
const PAGE_WORDS: usize = PAGE_BYTES as usize / 64;

#[derive(Default)]
pub struct Bitmap {
    pages: Vec<[u64; PAGE_WORDS]>,
    index_of_page: HashMap<u64, usize>,
    latest: Option<(u64, usize)>,
}

/// Sorted, and none touches the next.
#[derive(Default)]
pub struct Ranges(Vec<Range<u64>>);

impl Bitmap {
    pub fn insert(&mut self, bytes: Range<u64>) {
        let mut at = bytes.start;
        while at < bytes.end {
            let count = (64 - at % 64).min(bytes.end - at);
            let page = self.page(at / PAGE_BYTES);
            page[(at % PAGE_BYTES / 64) as usize] |= u64::MAX >> (64 - count) << (at % 64);
            at += count;
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (&number, &index) in &other.index_of_page {
            let words = self.page(number).iter_mut().zip(other.pages[index]);
            words.for_each(|(word, more)| *word |= more);
        }
    }

    pub fn ranges(&self) -> Ranges {
        let mut pages = Vec::from_iter(&self.index_of_page);
        pages.sort_unstable();
        let mut ranges = Vec::<Range<u64>>::new();
        for (number, &index) in pages {
            for (first, mut word) in (number * PAGE_BYTES..).step_by(64).zip(self.pages[index]) {
                while word != 0 {
                    let skipped = word.trailing_zeros();
                    let end = skipped + (word >> skipped).trailing_ones();
                    word &= u64::MAX.unbounded_shl(end);
                    let run = first + u64::from(skipped)..first + u64::from(end);
                    match ranges.last_mut() {
                        Some(last) if last.end == run.start => last.end = run.end,
                        _ => ranges.push(run),
                    }
                }
            }
        }
        Ranges(ranges)
    }

    fn page(&mut self, number: u64) -> &mut [u64; PAGE_WORDS] {
        let index = match self.latest {
            Some((latest, index)) if latest == number => index,
            _ => *self.index_of_page.entry(number).or_insert_with(|| {
                self.pages.push([0; PAGE_WORDS]);
                self.pages.len() - 1
            }),
        };
        self.latest = Some((number, index));
        &mut self.pages[index]
    }
}

impl Ranges {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn first_within(&self, bytes: &Range<u64>) -> Option<u64> {
        let index = self.0.partition_point(|it| it.end <= bytes.start);
        let first = self.0.get(index)?.start.max(bytes.start);
        (first < bytes.end).then_some(first)
    }

    /// Of the range that holds `byte`.
    pub fn end_of_run(&self, byte: u64) -> u64 {
        self.0[self.0.partition_point(|it| it.end <= byte)].end
    }

    /// Those within `part`, as if that began at `start`.
    pub fn part_moved_to(&self, part: &Range<u64>, start: u64) -> Self {
        let from = &self.0[self.0.partition_point(|it| it.end <= part.start)..];
        let within = from.iter().take_while(|it| it.start < part.end);
        let moved = |byte: u64| byte.clamp(part.start, part.end) - part.start + start;
        Self(within.map(|it| moved(it.start)..moved(it.end)).collect())
    }

    pub fn first_in_both(&self, other: &Self) -> Option<u64> {
        let (first, last) = (other.0.first()?, other.0.last()?);
        self.first_within(&(first.start..last.end))?;
        self.0.iter().find_map(|it| other.first_within(it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bitmap(ranges: &[Range<u64>]) -> Bitmap {
        let mut bitmap = Bitmap::default();
        ranges.iter().for_each(|it| bitmap.insert(it.clone()));
        bitmap
    }

    #[test]
    fn runs_join_across_words_and_pages() {
        let mut all = bitmap(&[4100..9000, 3..5]);
        all.add(&bitmap(&[60..4100, 6..7]));
        assert_eq!(all.ranges().0, [3..5, 6..7, 60..9000]);
    }

    #[test]
    fn interleaved_sets_share_nothing() {
        let some = bitmap(&[0..4, 8..12, 16..20]).ranges();
        assert_eq!(some.first_in_both(&bitmap(&[4..8, 12..16]).ranges()), None);
        let other = bitmap(&[4..8, 11..16]).ranges();
        assert_eq!(some.first_in_both(&other), Some(11));
    }
}
