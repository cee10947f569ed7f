//! Which bytes of an allocation or a shared variable are defined.
//!
//! There is a bit for each byte. A page in which something undefined has been stored also has a byte
//! for each, which names an entry of the page's palette.
//!
//! Invariant: all of it starts as zeros, which cost the host nothing until they are touched.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use devrt_simt::low_bits;

use super::taint::Byte;
use crate::extent::Origin;
use crate::value::lanes_of;

const PAGE: u64 = 4096;
/// The bytes that one word of bits stands for.
const SPAN: u64 = 64;

static NEXT_NUMBER: AtomicU32 = AtomicU32::new(1);

pub struct Shadow {
    /// A bit is set if its byte is not as it started.
    changed: Box<[AtomicU64]>,
    /// All ones if the bytes started defined.
    initial: u64,
    size: u64,
    /// Spares a look at the bits. It may be false although all are defined.
    is_whole: AtomicBool,
    /// Not 0 if the host allocated it.
    number: u32,
    host_has_written: AtomicBool,
    device_has_written: AtomicBool,
    pages: OnceLock<Box<[LazyPage]>>,
}

type LazyPage = OnceLock<Box<Mutex<Page>>>;

struct Page {
    /// For each byte that is not defined, its index in the palette.
    entries: Vec<u8>,
    /// The first is [`Byte::UNWRITTEN`].
    palette: Vec<Byte>,
}

impl Shadow {
    pub fn unwritten(size: u64) -> Self {
        let zeros = Box::new_zeroed_slice(size.div_ceil(SPAN) as usize);
        Self {
            // SAFETY: zeros are valid integers.
            changed: unsafe { zeros.assume_init() },
            initial: 0,
            size,
            is_whole: false.into(),
            number: 0,
            host_has_written: false.into(),
            device_has_written: false.into(),
            pages: OnceLock::new(),
        }
    }

    /// `None` for memory that always counts as defined.
    pub fn of(origin: &Origin, size: u64) -> Option<Self> {
        let mut shadow = Self::unwritten(size);
        match origin {
            Origin::Device => shadow.number = NEXT_NUMBER.fetch_add(1, Relaxed),
            Origin::Heap => {}
            Origin::Variable(_) => (shadow.initial, shadow.is_whole) = (u64::MAX, true.into()),
            _ => return None,
        }
        Some(shadow)
    }

    /// Makes it as it started, if that was unwritten.
    pub fn reset(&mut self) {
        self.changed.iter_mut().for_each(|word| *word.get_mut() = 0);
        self.pages.take();
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its number if the unwritten byte at `offset` cannot be padding, and otherwise 0. Kernels
    /// leave padding unwritten. The host does only if it copies member by member.
    pub fn blank_at(&self, offset: u64) -> u32 {
        let span = offset - offset % SPAN;
        let is_in_long_gap = span + SPAN <= self.size && self.defined_bits(span / SPAN) == 0;
        let is_blank = !self.device_has_written.load(Relaxed)
            && (is_in_long_gap || !self.host_has_written.load(Relaxed));
        if is_blank { self.number } else { 0 }
    }

    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.is_whole.load(Relaxed)
    }

    #[inline(always)]
    fn defined_bits(&self, span: u64) -> u64 {
        let word = self.changed.get(span as usize);
        word.map_or(u64::MAX, |word| word.load(Relaxed) ^ self.initial)
    }

    #[inline(always)]
    pub fn is_defined(&self, bytes: Range<u64>) -> bool {
        spans(bytes).all(|(span, mask)| mask & !self.defined_bits(span) == 0)
    }

    /// Whether all is defined in the few spans from that of `first` to that of `last`.
    #[inline(always)]
    pub fn is_defined_around(&self, first: u64, last: u64) -> bool {
        let words = self
            .changed
            .get((first / SPAN) as usize..=(last / SPAN) as usize);
        let is_full = |word: &AtomicU64| word.load(Relaxed) ^ self.initial == u64::MAX;
        words.is_some_and(|words| words.len() <= 10 && words.iter().all(is_full))
    }

    /// For a kernel's store.
    #[inline(always)]
    pub fn define(&self, bytes: Range<u64>) {
        self.define_as(bytes, &self.device_has_written);
    }

    pub fn define_from_host(&self, bytes: Range<u64>) {
        self.define_as(bytes.clone(), &self.host_has_written);
        if bytes == (0..self.size) {
            self.is_whole.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn define_as(&self, bytes: Range<u64>, has_written: &AtomicBool) {
        for (span, mask) in spans(bytes) {
            if mask & !self.defined_bits(span) != 0 {
                raise(has_written);
                self.set_bits(span, mask, u64::MAX);
            }
        }
    }

    /// Other host threads may be at the neighbouring bytes.
    #[inline(always)]
    fn set_bits(&self, span: u64, mask: u64, defined: u64) {
        let Some(word) = self.changed.get(span as usize) else {
            return;
        };
        match (mask, defined ^ self.initial) {
            (u64::MAX, bits) => word.store(bits, Relaxed),
            (_, 0) => _ = word.fetch_and(!mask, Relaxed),
            _ => _ = word.fetch_or(mask, Relaxed),
        }
    }

    /// Reads at the first offset, and says for how many in a row the answer is the same. The bytes at
    /// each lie in one aligned word of 8. Any beyond the end count as defined.
    pub fn read(&self, offsets: impl IntoIterator<Item = u64>, bytes: &mut [Byte]) -> usize {
        let mut offsets = offsets.into_iter();
        let Some(first) = offsets.next() else {
            return 0;
        };
        let (page, size) = (self.page(first), bytes.len() as u64);
        let state = |offset: u64| {
            let inside = low_bits(size.min(self.size - offset) as u32);
            let undefined = !self.defined_bits(offset / SPAN) >> (offset % SPAN) & inside;
            let entries = page.as_ref().map_or(0, |page| page.entries(offset, size));
            (undefined, entries, offset / PAGE, self.blank_at(offset))
        };
        let expected @ (undefined, ..) = state(first);
        for (index, byte) in (0..).zip(bytes) {
            *byte = match &page {
                _ if undefined >> index & 1 == 0 => Byte::DEFINED,
                Some(page) => page.get(first + index),
                None => Byte::UNWRITTEN,
            };
        }
        1 + offsets.take_while(|&it| state(it) == expected).count()
    }

    /// Writes the same at each offset. The bytes there lie in one aligned word of 8.
    pub fn write(&self, offsets: impl IntoIterator<Item = u64>, bytes: &[Byte]) {
        raise(&self.device_has_written);
        let has_blame = bytes.iter().any(|byte| byte.blame.is_some());
        let all = low_bits(bytes.len() as u32);
        let mut offsets = offsets.into_iter().filter(|&it| it < self.size).peekable();
        while let Some(&first) = offsets.peek() {
            let mut page = match has_blame {
                true => Some(self.make_page(first)),
                false => self.page(first),
            };
            let (mut entries, mut undefined) = ([0; 8], 0);
            for (index, &byte) in bytes.iter().enumerate().filter(|it| it.1.undefined != 0) {
                // What finds no room in the palette passes for defined.
                if let Some(entry) = page.as_mut().map_or(Some(0), |page| page.entry_for(byte)) {
                    (entries[index], undefined) = (entry, undefined | 1 << index);
                }
            }
            while let Some(offset) = offsets.next_if(|it| it / PAGE == first / PAGE) {
                if let Some(page) = &mut page {
                    let place = &mut page.entries[(offset % PAGE) as usize..];
                    (0..bytes.len()).for_each(|index| place[index] = entries[index]);
                }
                let shift = offset % SPAN;
                self.change(
                    offset / SPAN,
                    (all & !undefined) << shift,
                    undefined << shift,
                );
            }
        }
    }

    #[inline(always)]
    fn change(&self, span: u64, defined: u64, undefined: u64) {
        let before = self.defined_bits(span);
        if defined & !before != 0 {
            self.set_bits(span, defined, u64::MAX);
        }
        if undefined & before != 0 {
            self.is_whole.store(false, Relaxed);
            self.set_bits(span, undefined, 0);
        }
    }

    /// Shows each byte in which something undefined has been stored, with its offset.
    pub fn each_stored(&self, bytes: Range<u64>, mut visit: impl FnMut(u64, Byte)) {
        if self.pages.get().is_none() {
            return;
        }
        for (span, mask) in spans(bytes) {
            let undefined = mask & !self.defined_bits(span);
            if undefined != 0
                && let Some(page) = self.page(span * SPAN)
            {
                let offsets = lanes_of(undefined).map(|it| span * SPAN + it as u64);
                offsets.for_each(|offset| visit(offset, page.get(offset)));
            }
        }
    }

    /// The first `most` runs among these bytes in which nothing at all has been stored.
    pub fn gaps(&self, bytes: Range<u64>, most: usize) -> Vec<Range<u64>> {
        let mut gaps = Vec::<Range<u64>>::new();
        for (span, mask) in spans(if self.is_whole() { 0..0 } else { bytes }) {
            let mut bits = mask & !self.defined_bits(span);
            if bits != 0
                && let Some(page) = self.page(span * SPAN)
            {
                let is_stored =
                    |&bit: &usize| page.get(span * SPAN + bit as u64) != Byte::UNWRITTEN;
                (lanes_of(bits).filter(is_stored)).for_each(|bit| bits &= !(1 << bit));
            }
            while bits != 0 {
                let first = bits.trailing_zeros();
                let last = first + (bits >> first).trailing_ones();
                bits &= !low_bits(last);
                let [start, end] = [first, last].map(|bit| span * SPAN + u64::from(bit));
                if let Some(gap) = gaps.last_mut().filter(|gap| gap.end == start) {
                    gap.end = end;
                } else if gaps.len() == most {
                    return gaps;
                } else {
                    gaps.push(start..end);
                }
            }
        }
        gaps
    }

    fn page(&self, offset: u64) -> Option<MutexGuard<'_, Page>> {
        let page = self.pages.get()?.get((offset / PAGE) as usize)?.get()?;
        Some(page.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn make_page(&self, offset: u64) -> MutexGuard<'_, Page> {
        let none = || (0..self.size.div_ceil(PAGE)).map(|_| OnceLock::new());
        let pages = self.pages.get_or_init(|| none().collect());
        let page = pages[(offset / PAGE) as usize].get_or_init(|| {
            Box::new(Mutex::new(Page {
                entries: vec![0; self.size.next_multiple_of(SPAN).min(PAGE) as usize],
                palette: vec![Byte::UNWRITTEN],
            }))
        });
        page.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Page {
    fn get(&self, offset: u64) -> Byte {
        self.palette[usize::from(self.entries[(offset % PAGE) as usize])]
    }

    /// Those of up to 8 bytes in one aligned word, as one number.
    #[inline(always)]
    fn entries(&self, offset: u64, size: u64) -> u64 {
        let word = self.entries.as_chunks().0[(offset % PAGE / 8) as usize];
        u64::from_le_bytes(word) >> (offset % 8 * 8) & low_bits(8 * size as u32)
    }

    /// `None` if the palette is full.
    fn entry_for(&mut self, byte: Byte) -> Option<u8> {
        let known = self.palette.iter().rposition(|&other| other == byte);
        let entry = u8::try_from(known.unwrap_or(self.palette.len())).ok()?;
        self.palette.extend(known.is_none().then_some(byte));
        Some(entry)
    }
}

/// Writes only once, so that host threads do not pass the flag's line of the cache around.
#[inline(always)]
fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

/// Each span that holds some of these bytes, with their bits.
#[inline(always)]
fn spans(mut bytes: Range<u64>) -> impl Iterator<Item = (u64, u64)> {
    std::iter::from_fn(move || {
        let (span, first) = (bytes.start / SPAN, bytes.start % SPAN);
        let count = bytes.end.saturating_sub(bytes.start).min(SPAN - first);
        bytes.start += count;
        (count > 0).then(|| (span, low_bits(count as u32) << first))
    })
}
