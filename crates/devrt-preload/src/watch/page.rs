//! What is known of one page that holds stale bytes.
//!
//! While a page is open a write can go unseen, so each remembers what it held.

use std::ops::Range;

use twox_hash::XxHash3_64;

use super::pages::PAGE;

pub const WORDS: usize = PAGE as usize / 64;
pub const NONE: Bits = [0; _];

/// One for each byte.
pub type Bits = [u64; WORDS];
pub type Bytes = [u8; PAGE as usize];

pub struct Page {
    pub stale: Bits,
    /// Those of `stale` that are in fact unwritten. Its other bits mean nothing.
    pub unwritten: Bits,
    /// By kernels, whether that changed them or not.
    pub written: Bits,
    held: Held,
    pub is_closed: bool,
    pub steppers: u32,
    /// It has trapped too often, and stays open until the next directive.
    pub is_resting: bool,
    /// Whether some of its stale bytes are mapped no more.
    pub is_dropped: bool,
    /// Whether it lies inside one mapping.
    pub is_inner: bool,
    /// Whether that mapping is so large that it is not opened for each directive.
    pub is_deep: bool,
    /// Whether it has ever been closed, which shows that the handlers are in place.
    pub is_armed: bool,
    pub writes: u8,
    /// Since the last directive.
    pub traps: u32,
}

enum Held {
    /// This does for a page inside an array, until the host writes to it.
    Digest(u64),
    Bytes(Box<Bytes>),
}

impl Page {
    pub fn new() -> Self {
        Self {
            stale: NONE,
            unwritten: NONE,
            written: NONE,
            held: Held::Digest(0),
            is_closed: false,
            steppers: 0,
            is_resting: false,
            is_dropped: false,
            is_inner: false,
            is_deep: false,
            is_armed: false,
            writes: 0,
            traps: 0,
        }
    }

    /// Whether [`Self::add`] would teach it nothing, as in each but the first step of a time loop.
    pub fn has_all(&self, written: &Bits, stale: &Bits) -> bool {
        let missing = written
            .iter()
            .zip(&self.stale)
            .fold(0, |all, (new, old)| all | new & !old);
        missing == 0
            && written == stale
            && self.unwritten == NONE
            && self.has_only_digest()
            && !self.is_dropped
    }

    /// Of the bytes in `written`, those in `stale` are stale now, and no others.
    pub fn add(&mut self, written: &Bits, stale: &Bits, now: &Bytes) {
        if !self.is_as_it_was(now) {
            self.stale = NONE;
        }
        for word in 0..WORDS {
            self.unwritten[word] &= self.stale[word] & !written[word];
            self.stale[word] = self.stale[word] & !written[word] | stale[word];
            self.written[word] |= written[word];
        }
        self.held = match self.is_inner {
            true => Held::Digest(XxHash3_64::oneshot(now)),
            false => Held::Bytes(Box::new(*now)),
        };
        self.writes = 0;
        self.is_dropped &= !self.is_inner;
    }

    pub fn add_unwritten(&mut self, bytes: &Bits, now: &Bytes) {
        let written = self.written;
        self.add(bytes, bytes, now);
        self.written = written;
        (0..WORDS).for_each(|word| self.unwritten[word] |= bytes[word]);
    }

    pub fn has_only_unwritten(&self) -> bool {
        (0..WORDS).all(|word| self.stale[word] & !self.unwritten[word] == 0)
    }

    pub fn is_unwritten(&self, byte: u64) -> bool {
        let word = (byte % PAGE / 64) as usize;
        (self.stale[word] & self.unwritten[word]) >> (byte % 64) & 1 != 0
    }

    pub fn has_only_digest(&self) -> bool {
        matches!(self.held, Held::Digest(_))
    }

    /// Before a write that will spoil the digest.
    pub fn keep(&mut self, now: &Bytes) {
        if self.is_as_it_was(now) {
            self.held = Held::Bytes(Box::new(*now));
        }
    }

    /// At least as far as its stale bytes go.
    pub fn is_as_it_was(&self, now: &Bytes) -> bool {
        let is_stale = |byte: usize| self.stale[byte / 64] >> (byte % 64) & 1 != 0;
        match &self.held {
            _ if self.stale == NONE => true,
            Held::Digest(digest) => *digest == XxHash3_64::oneshot(now),
            Held::Bytes(old) => {
                **old == *now
                    || (0..now.len()).all(|byte| old[byte] == now[byte] || !is_stale(byte))
            }
        }
    }

    /// Unwritten bytes are left out.
    pub fn first_stale(&self, address: u64, range: &Range<u64>) -> Option<u64> {
        let mut words = (0..).zip(self.stale.iter().zip(page_mask(range, address)));
        words.find_map(|(word, (stale, inside)): (u64, _)| {
            let found = stale & inside & !self.unwritten[word as usize];
            (found != 0).then(|| address + word * 64 + u64::from(found.trailing_zeros()))
        })
    }
}

/// Which of a page's bytes lie in `range`.
pub fn page_mask(range: &Range<u64>, page: u64) -> Bits {
    let offset = |address: u64| address.saturating_sub(page).min(PAGE) as usize;
    let (start, end) = (offset(range.start), offset(range.end));
    let mut mask = NONE;
    if start < end {
        mask[start / 64..end.div_ceil(64)].fill(!0);
        mask[start / 64] &= !0 << (start % 64);
        mask[(end - 1) / 64] &= !0 >> (63 - (end - 1) % 64);
    }
    mask
}

/// A page's part of a bitmap of `range`.
pub fn page_bits(bitmap: &[u64], range: &Range<u64>, page: u64) -> Bits {
    let mut bits = page_mask(range, page);
    let first_bit = page.wrapping_sub(range.start) as i64;
    let first_word = first_bit >> 6;
    // Kernels mostly write all of an array.
    let used = first_word.max(0) as usize..(first_word + WORDS as i64 + 1).max(0) as usize;
    let used = used.start
        ..used
            .end
            .min((range.end - range.start).div_ceil(64) as usize);
    if bitmap
        .get(used)
        .is_some_and(|words| words.iter().fold(!0, |all, it| all & it) == !0)
    {
        return bits;
    }
    let word = |index: i64| u128::from(bitmap.get(index as usize).copied().unwrap_or(0));
    for (index, bits) in (first_word..).zip(&mut bits) {
        *bits &= ((word(index) | word(index + 1) << 64) >> (first_bit & 63)) as u64;
    }
    bits
}
