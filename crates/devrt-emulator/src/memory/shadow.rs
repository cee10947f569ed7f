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
    pages: OnceLock<Box<[OnceLock<Box<Mutex<Page>>>]>>,
}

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

    /// The bytes lie in one aligned word of 8.
    pub fn read(&self, offset: u64, bytes: &mut [Byte]) {
        let defined = self.defined_bits(offset / SPAN) >> (offset % SPAN);
        let page = self.page(offset);
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = match &page {
                _ if defined >> index & 1 != 0 => Byte::DEFINED,
                Some(page) => page.get(offset + index as u64),
                None => Byte::UNWRITTEN,
            };
        }
    }

    /// The bytes lie in one aligned word of 8.
    pub fn write(&self, offset: u64, bytes: &[Byte]) {
        if offset >= self.size {
            return;
        }
        raise(&self.device_has_written);
        let mut page = match bytes.iter().any(|byte| byte.blame.is_some()) {
            true => Some(self.make_page(offset)),
            false => self.page(offset),
        };
        let (mut defined, mut undefined) = (0, 0);
        for (at, &byte) in (offset..).zip(bytes) {
            match byte.undefined != 0 && page.as_mut().is_none_or(|page| page.set(at, byte)) {
                true => undefined |= 1 << (at % SPAN),
                false => defined |= 1 << (at % SPAN),
            }
        }
        let before = self.defined_bits(offset / SPAN);
        if defined & !before != 0 {
            self.set_bits(offset / SPAN, defined, u64::MAX);
        }
        if undefined & before != 0 {
            self.is_whole.store(false, Relaxed);
            self.set_bits(offset / SPAN, undefined, 0);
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
                let offsets = crate::value::lanes_of(undefined).map(|it| span * SPAN + it as u64);
                offsets.for_each(|offset| visit(offset, page.get(offset)));
            }
        }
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

    /// Fails if the palette is full. The byte then passes for defined.
    fn set(&mut self, offset: u64, byte: Byte) -> bool {
        let known = self.palette.iter().rposition(|&other| other == byte);
        let Ok(entry) = u8::try_from(known.unwrap_or(self.palette.len())) else {
            return false;
        };
        self.palette.extend(known.is_none().then_some(byte));
        self.entries[(offset % PAGE) as usize] = entry;
        true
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
