//! A bit for each byte of a mapping, which the threads of a launch share.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

pub struct Bits {
    words: Box<[AtomicU64]>,
    /// Until it is, clearing need not touch any page.
    is_used: AtomicBool,
}

/// Pages that stay zero take no memory.
pub fn zeros(count: usize) -> Box<[AtomicU64]> {
    // SAFETY: zero is a valid number.
    unsafe { Box::new_zeroed_slice(count).assume_init() }
}

/// The number of each word that a range of bits touches, and its bits of that range.
#[inline]
pub fn words(bits: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let end = if bits.is_empty() {
        0
    } else {
        bits.end.div_ceil(64)
    };
    (bits.start / 64..end).map(move |word| {
        let below = bits.start.saturating_sub(word * 64);
        let above = (word * 64 + 64).saturating_sub(bits.end);
        (word, u64::MAX << below & u64::MAX >> above)
    })
}

/// For each 64 bytes, those that differ. Both have the same length.
pub fn differences(one: &[u8], other: &[u8]) -> Vec<u64> {
    let ((ones, one_rest), (others, other_rest)) = (one.as_chunks(), other.as_chunks());
    let mut words = Vec::with_capacity(one.len().div_ceil(64));
    words.extend(ones.iter().zip(others).map(|(a, b)| differing(a, b)));
    if !one_rest.is_empty() {
        let padded = |rest: &[u8]| std::array::from_fn(|index| *rest.get(index).unwrap_or(&0));
        words.push(differing(&padded(one_rest), &padded(other_rest)));
    }
    words
}

#[inline]
fn differing(one: &[u8; 64], other: &[u8; 64]) -> u64 {
    let (ones, others) = (one.as_chunks().0, other.as_chunks().0);
    (0..8).fold(0, |bits, index| {
        let word = u64::from_le_bytes(ones[index]) ^ u64::from_le_bytes(others[index]);
        bits | nonzero_bytes(word) << (8 * index)
    })
}

/// The sum sets the top bit of each such byte, and the product gathers those eight.
fn nonzero_bytes(word: u64) -> u64 {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let tops = (((word & LOW) + LOW) | word) & !LOW;
    (tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

impl Bits {
    pub fn new(bits: usize) -> Self {
        Self {
            words: zeros(bits.div_ceil(64)),
            is_used: false.into(),
        }
    }

    #[inline]
    pub fn word(&self, word: usize) -> u64 {
        self.words[word].load(Relaxed)
    }

    #[inline]
    pub fn set_in(&self, word: usize, bits: u64) {
        self.note_use();
        if self.word(word) & bits != bits {
            self.words[word].fetch_or(bits, Relaxed);
        }
    }

    /// From `first` on. Words that are right already are not written, so their pages may stay zero.
    pub fn replace(&self, first: usize, words: impl IntoIterator<Item = u64>) {
        self.note_use();
        for (old, new) in self.words[first..].iter().zip(words) {
            if old.load(Relaxed) != new {
                old.store(new, Relaxed);
            }
        }
    }

    #[inline]
    pub fn clear_in(&self, word: usize, bits: u64) {
        if self.word(word) & bits != 0 {
            self.words[word].fetch_and(!bits, Relaxed);
        }
    }

    /// The range is not empty. Whole words need no costly read-modify-write.
    #[inline]
    pub fn set(&self, bits: Range<usize>) {
        self.note_use();
        if bits.start % 64 + bits.len() < 64 {
            return self.set_in(
                bits.start / 64,
                ((1 << bits.len()) - 1) << (bits.start % 64),
            );
        }
        words(bits).for_each(|(word, bits)| match bits {
            u64::MAX => self.words[word].store(bits, Relaxed),
            _ => self.set_in(word, bits),
        })
    }

    #[inline]
    fn note_use(&self) {
        if !self.is_used.load(Relaxed) {
            self.is_used.store(true, Relaxed);
        }
    }

    pub fn clear(&self, bits: Range<usize>) {
        if !self.is_used.load(Relaxed) {
            return;
        }
        words(bits).for_each(|(word, bits)| match bits {
            u64::MAX if self.word(word) != 0 => self.words[word].store(0, Relaxed),
            _ => self.clear_in(word, bits),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_cut_into_words() {
        let cut = |bits| Vec::from_iter(words(bits));
        assert_eq!(cut(4..8), [(0, 0xf0)]);
        assert_eq!(cut(62..129), [(0, 3 << 62), (1, u64::MAX), (2, 1)]);
        assert_eq!(cut(64..128), [(1, u64::MAX)]);
        assert_eq!(cut(5..5), []);
    }

    #[test]
    fn each_differing_byte_gets_its_own_bit() {
        let one = Vec::from_iter((0..141).map(|_| fastrand::u8(..)));
        for (byte, bit) in (0..141).flat_map(|byte| (0..8).map(move |bit| (byte, bit))) {
            let mut other = one.clone();
            other[byte] ^= 1 << bit;
            let mut expected = [0; 3];
            expected[byte / 64] = 1 << (byte % 64);
            assert_eq!(differences(&one, &other), expected);
        }
    }
}
