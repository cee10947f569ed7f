//! The pages that hold stale bytes, and their protection.
//!
//! Invariant: a page is open while somebody is stepping over it, while it rests, and during a pause.
//! Those deep in a large array stay closed through a pause, unless it is a full one: the host
//! library has no business there, and opening them would cost more than a small kernel.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use devrt_hooks::memory::StaleBytes;

use super::page::{Bytes, NONE, Page, WORDS, page_bits, page_mask};
use super::{census, kernel};

pub const PAGE: u64 = 4096;
/// Each stretch of closed pages takes two of the 65,530 mappings that a process may have.
const MOST_STRETCHES: isize = 8192;
/// The pages inside a larger mapping are deep.
const LARGE_MAPPING: u64 = 256 << 10;
/// A page inside an array is taken to be rewritten after this many writes.
const WRITES_THAT_REWRITE: u8 = 4;

pub fn page_of(address: u64) -> u64 {
    address & !(PAGE - 1)
}

fn pages_of(range: &Range<u64>) -> Range<u64> {
    match range.is_empty() {
        true => 0..0,
        false => page_of(range.start)..range.end,
    }
}

pub struct Pages {
    pages: BTreeMap<u64, Box<Page>>,
    /// All but those that are deep and closed.
    loose: BTreeSet<u64>,
    /// How many runs of closed pages there are.
    stretches: isize,
    pauses: u32,
    full_pauses: u32,
    /// By thread: what must never be closed.
    spared: BTreeMap<u64, Range<u64>>,
    last_rewritten: u64,
    /// How often pages have been opened.
    pub openings: u64,
}

impl Pages {
    pub const fn new() -> Self {
        Self {
            pages: BTreeMap::new(),
            loose: BTreeSet::new(),
            stretches: 0,
            pauses: 0,
            full_pauses: 0,
            spared: BTreeMap::new(),
            last_rewritten: 0,
            openings: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// Reads memory that may be closed, or not there at all.
    pub fn peek(&mut self, address: u64) -> Option<u64> {
        let pages = [address, address.checked_add(7)?].map(page_of);
        pages.iter().for_each(|&it| self.begin_step(it));
        let word = pages.iter().all(|&it| kernel::is_readable(it)).then(|| {
            // SAFETY: both ends were found to be readable.
            unsafe { (address as *const u64).read_unaligned() }
        });
        pages.iter().for_each(|&it| self.end_step(it));
        word
    }

    pub fn is_last_pause(&self) -> bool {
        self.pauses == 1
    }

    pub fn holds(&self, address: u64) -> bool {
        self.pages.contains_key(&page_of(address))
    }

    pub fn spare(&mut self, thread: u64, range: Range<u64>) {
        let range = page_of(range.start)..range.end.next_multiple_of(PAGE);
        self.forget(range.clone());
        self.spared.insert(thread, range);
    }

    pub fn stop_sparing(&mut self, thread: u64) {
        self.spared.remove(&thread);
    }

    /// Does nothing outside a pause.
    pub fn watch(&mut self, bytes: &StaleBytes) {
        if self.pauses == 0 {
            return;
        }
        for address in pages_of(&bytes.range).step_by(PAGE as usize) {
            let bits = |bitmap| page_bits(bitmap, &bytes.range, address);
            let (written, stale) = (bits(bytes.written), bits(bytes.stale));
            let is_news = match self.pages.get(&address) {
                Some(page) => written != NONE && !page.has_all(&written, &stale),
                None => stale != NONE,
            };
            if !is_news {
                continue;
            }
            self.add(address, &bytes.mapping, |page, now| {
                page.add(&written, &stale, now)
            });
        }
    }

    /// Does nothing outside a pause.
    pub fn watch_unwritten(&mut self, range: Range<u64>, mapping: Range<u64>) {
        if self.pauses == 0 {
            return;
        }
        for address in pages_of(&range).step_by(PAGE as usize) {
            let bytes = page_mask(&range, address);
            self.add(address, &mapping, |page, now| {
                page.add_unwritten(&bytes, now)
            });
        }
    }

    /// `mark` is given the page and what it holds now, unless it cannot be watched.
    fn add(&mut self, address: u64, mapping: &Range<u64>, mark: impl FnOnce(&mut Page, &Bytes)) {
        // It stays open for the rest of the pause.
        self.pages
            .entry(address)
            .and_modify(|it| it.is_armed = false);
        self.settle(vec![address]);
        let is_spared = self.spared.values().any(|it| it.contains(&address));
        if is_spared || !kernel::is_writable(address) {
            return self.remove(address);
        }
        let page = self.pages.entry(address).or_insert_with(|| {
            census::add(address);
            Box::new(Page::new())
        });
        page.is_inner = mapping.start <= address && address + PAGE <= mapping.end;
        page.is_deep = page.is_inner && mapping.end - mapping.start > LARGE_MAPPING;
        self.loose.insert(address);
        // SAFETY: the page was found to be there, and open.
        mark(page, &unsafe { contents(address) });
        if page.stale == NONE {
            self.remove(address);
        }
    }

    pub fn forget_unwritten(&mut self, range: Range<u64>) {
        self.change(range.clone(), |page, address| {
            let inside = page_mask(&range, address);
            (0..WORDS).for_each(|word| page.stale[word] &= !(inside[word] & page.unwritten[word]));
        });
    }

    pub fn is_unwritten(&self, byte: u64) -> bool {
        (self.pages.get(&page_of(byte))).is_some_and(|page| page.is_unwritten(byte))
    }

    pub fn has_only_unwritten(&self, address: u64) -> bool {
        (self.pages.get(&address)).is_some_and(|page| page.has_only_unwritten())
    }

    /// Of the bytes in `range`, keeps only those in the bitmap.
    pub fn narrow(&mut self, range: Range<u64>, stale: &[u64]) {
        self.change(range.clone(), |page, address| {
            let (inside, stale) = (
                page_mask(&range, address),
                page_bits(stale, &range, address),
            );
            (0..WORDS).for_each(|word| page.stale[word] &= stale[word] | !inside[word]);
        });
    }

    pub fn forget(&mut self, range: Range<u64>) {
        self.change(range.clone(), |page, address| {
            for (word, inside) in page_mask(&range, address).into_iter().enumerate() {
                page.stale[word] &= !inside;
                page.written[word] &= !inside;
            }
        });
    }

    /// Removes the pages that are left with no stale byte.
    fn change(&mut self, range: Range<u64>, change: impl Fn(&mut Page, u64)) {
        let mut emptied = Vec::new();
        for (&address, page) in self.pages.range_mut(pages_of(&range)) {
            change(page, address);
            if page.stale == NONE {
                emptied.push(address);
            }
        }
        self.remove_all(emptied);
    }

    pub fn forget_all(&mut self) {
        self.remove_all(self.pages.keys().copied().collect());
    }

    pub fn set_dropped(&mut self, range: Range<u64>) {
        for (&address, page) in self.pages.range_mut(pages_of(&range)) {
            let inside = page_mask(&range, address);
            page.is_dropped |= (0..WORDS).any(|word| page.stale[word] & inside[word] != 0);
        }
    }

    pub fn forget_dropped(&mut self) {
        let dropped = self.pages.iter().filter(|(_, page)| page.is_dropped);
        self.remove_all(dropped.map(|(&address, _)| address).collect());
    }

    pub fn first_stale(&self, range: Range<u64>) -> Option<u64> {
        let mut pages = self.pages.range(pages_of(&range));
        pages.find_map(|(&address, page)| page.first_stale(address, &range))
    }

    /// During a full pause: whether a byte is watched, with no sign that a write to its page went unseen.
    pub fn confirm(&mut self, byte: u64) -> bool {
        let address = page_of(byte);
        let Some(page) = self.pages.get(&address) else {
            return false;
        };
        // SAFETY: the page is found to be there first, and none is closed during a full pause.
        if !kernel::is_writable(address) || !page.is_as_it_was(&unsafe { contents(address) }) {
            self.remove(address);
        }
        self.first_stale(byte..byte + 1).is_some() || self.is_unwritten(byte)
    }

    /// Rewriting an array must not cost a trap for each element. `may_race` says that another
    /// thread may be writing too, unseen while this one steps.
    pub fn note_write(&mut self, range: Range<u64>, may_race: bool) {
        self.bound_stretches();
        let address = page_of(range.start);
        let Some(page) = self.pages.get_mut(&address) else {
            return self.forget(range);
        };
        page.writes = page.writes.saturating_add(1);
        let goes_on = self.last_rewritten.abs_diff(address) == PAGE;
        let is_rewritten = page.is_inner && (goes_on || page.writes >= WRITES_THAT_REWRITE);
        let is_watched =
            page.first_stale(address, &range).is_some() || page.is_unwritten(range.start);
        if is_rewritten || may_race && is_watched {
            self.last_rewritten = address;
            self.remove(address);
        } else if page.has_only_digest() {
            self.begin_step(address);
            // SAFETY: it has just trapped, and is open now.
            let now = unsafe { contents(address) };
            (self.pages.entry(address)).and_modify(|page| page.keep(&now));
            self.end_step(address);
        }
        self.forget(range);
    }

    /// Leaves a page open. Bytes that are mapped no more may well be set to the values that they
    /// have, which nothing would show, so their page is given up for good.
    pub fn rest(&mut self, address: u64) {
        match self.pages.get_mut(&address) {
            Some(page) if !page.is_dropped => page.is_resting = true,
            _ => self.remove(address),
        }
        self.settle(vec![address]);
    }

    /// Only during a pause, whose end closes them.
    pub fn wake_all(&mut self) {
        for address in &self.loose {
            let page = self.pages.entry(*address);
            page.and_modify(|page| (page.is_resting, page.traps) = (false, 0));
        }
    }

    /// Returns the page's count.
    pub fn count_trap(&mut self, address: u64) -> u32 {
        self.pages.get_mut(&address).map_or(0, |page| {
            page.traps += 1;
            page.traps
        })
    }

    /// Whether a load covers both bytes that kernels have written and others, at a place where the
    /// two alternate, as the members in an array of structures do.
    pub fn is_interleaved(&self, load: Range<u64>) -> bool {
        let is_written = |byte: u64| {
            let (page, bit) = (self.pages.get(&page_of(byte)), (byte % PAGE) as usize);
            page.is_some_and(|page| page.written[bit / 64] >> (bit % 64) & 1 != 0)
        };
        let around = load.start.saturating_sub(64)..load.end + 64;
        let starts = around.filter(|&byte| !is_written(byte) && is_written(byte + 1));
        !load.into_iter().all(is_written) && starts.count() > 1
    }

    pub fn begin_step(&mut self, address: u64) {
        self.pages.entry(address).and_modify(|it| it.steppers += 1);
        self.settle(vec![address]);
    }

    pub fn end_step(&mut self, address: u64) {
        let page = self.pages.entry(address);
        page.and_modify(|it| it.steppers = it.steppers.saturating_sub(1));
        self.settle(vec![address]);
    }

    pub fn pause(&mut self) {
        self.pauses += 1;
        if self.pauses == 1 {
            self.settle(self.loose.iter().copied().collect());
        }
    }

    pub fn resume(&mut self) {
        self.pauses -= 1;
        self.bound_stretches();
        if self.pauses == 0 {
            self.settle(self.loose.iter().copied().collect());
        }
    }

    /// Makes a pause a full one.
    pub fn open_all(&mut self) {
        self.full_pauses += 1;
        if self.full_pauses == 1 {
            self.settle(self.pages.keys().copied().collect());
        }
    }

    /// The pages close again when the pause ends.
    pub fn stop_opening_all(&mut self) {
        self.full_pauses -= 1;
    }

    pub fn holds_any(&self, range: &Range<u64>) -> bool {
        self.pages.range(pages_of(range)).next().is_some()
    }

    fn remove(&mut self, address: u64) {
        self.remove_all(vec![address]);
    }

    /// They come in rising order.
    fn remove_all(&mut self, addresses: Vec<u64>) {
        let mut closed = Vec::new();
        for address in addresses {
            let Some(page) = self.pages.remove(&address) else {
                continue;
            };
            census::remove(address);
            self.loose.remove(&address);
            if page.is_closed {
                add_page(&mut closed, address);
            }
        }
        self.open(&closed);
    }

    /// Restores the invariant for some pages, which come in rising order.
    fn settle(&mut self, addresses: Vec<u64>) {
        let (mut to_open, mut to_close) = (Vec::new(), Vec::new());
        for address in addresses {
            let Some(page) = self.pages.get_mut(&address) else {
                continue;
            };
            let stays_closed = page.is_deep && page.is_armed && self.full_pauses == 0;
            let is_closed =
                (self.pauses == 0 || stays_closed) && page.steppers == 0 && !page.is_resting;
            page.is_armed |= is_closed;
            match is_closed && page.is_deep {
                true => self.loose.remove(&address),
                false => self.loose.insert(address),
            };
            match (std::mem::replace(&mut page.is_closed, is_closed), is_closed) {
                (true, false) => add_page(&mut to_open, address),
                (false, true) => add_page(&mut to_close, address),
                _ => {}
            }
        }
        self.open(&to_open);
        for stretch in to_close {
            self.stretches += 1 - self.closed_neighbours(&stretch);
            if self.stretches > MOST_STRETCHES || !protect(&stretch, libc::PROT_NONE) {
                self.forget(stretch);
            }
        }
    }

    fn open(&mut self, stretches: &[Range<u64>]) {
        for stretch in stretches {
            protect(stretch, libc::PROT_READ | libc::PROT_WRITE);
            self.stretches -= 1 - self.closed_neighbours(stretch);
            self.openings += 1;
        }
    }

    /// Opening a page cuts a stretch in two, and must never fail.
    fn bound_stretches(&mut self) {
        if self.stretches > 2 * MOST_STRETCHES {
            self.forget_all();
            self.stretches = 0;
        }
    }

    fn closed_neighbours(&self, stretch: &Range<u64>) -> isize {
        let neighbours = [stretch.start - PAGE, stretch.end].map(|it| self.pages.get(&it));
        neighbours
            .iter()
            .flatten()
            .filter(|it| it.is_closed)
            .count() as isize
    }
}

/// # Safety
/// The page can be read. Another thread's writes at most make the copy differ from the next one.
unsafe fn contents(page: u64) -> Bytes {
    // SAFETY: the caller vouches for it.
    unsafe { (page as *const Bytes).read() }
}

fn protect(pages: &Range<u64>, access: i32) -> bool {
    let arguments = [pages.start, pages.end - pages.start, access as u64];
    // SAFETY: the pages were writable, and the handlers make up for their being closed.
    unsafe { kernel::call(libc::SYS_mprotect, arguments) == 0 }
}

fn add_page(stretches: &mut Vec<Range<u64>>, address: u64) {
    match stretches.last_mut() {
        Some(last) if last.end == address => last.end += PAGE,
        _ => stretches.push(address..address + PAGE),
    }
}
