//! What is known of each byte of a mapping. Ranges are offsets from its start.
//!
//! A byte is *current* while the device still holds what the last copy, in either direction, left
//! on both sides. Those values are kept, so a later change on either side is found by comparing.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, RwLock};

use twox_hash::XxHash3_64;

use super::bits::{self, Bits};

/// Bytes are compared a stretch at a time, and only in the stretches that a kernel uses.
pub const STRETCH: usize = 16 << 10;

pub struct Contents {
    pub bytes: usize,
    last_copy: RwLock<Vec<u8>>,
    /// Counts the copies.
    version: AtomicU64,
    /// Whether `last_copy` has a value for the byte.
    copied: Bits,
    /// Current, but for `written`.
    kept: Bits,
    /// By launches that are still running.
    written: Bits,
    /// A pointer that differs between the sides on purpose.
    attached: Bits,
    /// For each stretch, the last launch that wrote in it.
    written_in: Box<[AtomicU64]>,
}

impl Contents {
    pub fn new(bytes: usize) -> Self {
        Self {
            bytes,
            last_copy: RwLock::new(with_huge_pages(vec![0; bytes])),
            version: 0.into(),
            copied: Bits::new(bytes),
            kept: Bits::new(bytes),
            written: Bits::new(bytes),
            attached: Bits::new(bytes),
            written_in: bits::zeros(bytes.div_ceil(STRETCH)),
        }
    }

    pub fn stretches(&self) -> usize {
        self.bytes.div_ceil(STRETCH)
    }

    pub fn stretch(&self, number: usize) -> Range<usize> {
        number * STRETCH..self.bytes.min((number + 1) * STRETCH)
    }

    pub fn version(&self) -> u64 {
        self.version.load(Relaxed)
    }

    #[inline]
    pub fn current(&self, word: usize) -> u64 {
        self.kept.word(word) & self.undisturbed(word)
    }

    /// The bytes that no running launch has written, and that are no attached pointers.
    #[inline]
    pub fn undisturbed(&self, word: usize) -> u64 {
        !self.written.word(word) & !self.attached.word(word)
    }

    pub fn is_any_current(&self, range: Range<usize>) -> bool {
        bits::words(range).any(|(word, bits)| self.current(word) & bits != 0)
    }

    /// Attached pointers do not count against it.
    pub fn is_all_current(&self, range: Range<usize>) -> bool {
        let is_fine = |word| self.current(word) | self.attached.word(word);
        bits::words(range).all(|(word, bits)| is_fine(word) & bits == bits)
    }

    /// Notes a copy. `fill` is given the values of the last one, to replace.
    pub fn copy(&self, range: Range<usize>, fill: impl FnOnce(&mut [u8])) {
        let mut last_copy = (self.last_copy.write()).unwrap_or_else(PoisonError::into_inner);
        fill(&mut last_copy[range.clone()]);
        self.copied.set(range.clone());
        self.kept.set(range.clone());
        self.written.clear(range);
        self.version.fetch_add(1, Relaxed);
    }

    pub fn overwrite(&self, range: Range<usize>) {
        self.kept.clear(range);
    }

    pub fn attach(&self, range: Range<usize>) {
        self.attached.set(range);
    }

    #[inline]
    pub fn write(&self, range: Range<usize>) {
        self.written.set(range);
    }

    /// Mostly `false` if the launch has written in the stretch before.
    #[inline]
    pub fn is_first_write(&self, stretch: usize, launch: u64) -> bool {
        let last = &self.written_in[stretch];
        last.load(Relaxed) != launch && last.swap(launch, Relaxed) != launch
    }

    /// At a launch's end: the bytes of a stretch that it wrote, less attached pointers.
    pub fn take_written(&self, stretch: usize) -> Vec<u64> {
        let take = |(word, _)| {
            let written = self.written.word(word);
            self.kept.clear_in(word, written);
            self.written.clear_in(word, written);
            written & !self.attached.word(word)
        };
        bits::words(self.stretch(stretch)).map(take).collect()
    }

    /// The bytes of a stretch in which `values` differ from the last copy, or that had none.
    pub fn changes(&self, stretch: usize, values: &[u8]) -> Vec<u64> {
        let range = self.stretch(stretch);
        let last_copy = (self.last_copy.read()).unwrap_or_else(PoisonError::into_inner);
        let differences = bits::differences(&last_copy[range.clone()], values);
        let changes = bits::words(range).zip(differences);
        let changes = changes.map(|((word, all), bits)| (bits | !self.copied.word(word)) & all);
        changes.collect()
    }

    /// Whether `values` are those of the last copy, from `start` on, but for attached pointers.
    pub fn is_as_copied(&self, start: usize, values: &[u8]) -> bool {
        let last_copy = (self.last_copy.read()).unwrap_or_else(PoisonError::into_inner);
        let old = &last_copy[start..start + values.len()];
        let is_attached = |byte: usize| self.attached.word(byte / 64) >> (byte % 64) & 1 != 0;
        let mut bytes = (start..).zip(old.iter().zip(values));
        old == values || bytes.all(|(byte, (old, new))| old == new || is_attached(byte))
    }

    pub fn digest(&self, range: Range<usize>) -> u64 {
        let last_copy = (self.last_copy.read()).unwrap_or_else(PoisonError::into_inner);
        XxHash3_64::oneshot(&last_copy[range])
    }
}

/// Copies are mostly of a whole mapping, and touching it page by page would take as long again.
fn with_huge_pages(bytes: Vec<u8>) -> Vec<u8> {
    const HUGE_PAGE: usize = 2 << 20;
    let lead = bytes.as_ptr().align_offset(HUGE_PAGE);
    let length = bytes.len().saturating_sub(lead) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        let start = bytes[lead..].as_ptr().cast_mut().cast();
        // SAFETY: the range lies in the vector, and this advice changes none of its bytes.
        unsafe { libc::madvise(start, length, libc::MADV_HUGEPAGE) };
    }
    bytes
}
