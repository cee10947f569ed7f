//! Finds bytes that a kernel wrote, and that the host has changed after that.
//!
//! The two sides may be in separate use on purpose. So these count as stale only for a directive
//! that asks for them to be sent, and only in mappings that are small enough to look at each time.

use std::ops::Range;
use std::sync::Mutex;

use devrt_hooks::directive::{Directive, Item, MapType};

use super::bits::{self, Bits};
use super::contents::Contents;
use super::host::HostBytes;
use super::lock;
use super::mapping::Mapping;
use super::sampling::LARGE_BYTES;

pub struct Overruled {
    /// By launches that have ended, since the last copy.
    written: Bits,
    /// The host's bytes at the end of the last launch that wrote in their stretch.
    on_host_then: Mutex<Vec<u8>>,
}

impl Overruled {
    pub fn new(contents: &Contents) -> Self {
        Self {
            written: Bits::new(contents.bytes),
            on_host_then: Mutex::default(),
        }
    }

    pub fn copied(&self, range: Range<usize>) {
        self.written.clear(range);
    }
}

/// The item by which the user has asked for a byte of the host's to be sent.
pub fn sending(directive: &Directive, host: u64) -> Option<&Item> {
    let holds = |item: &Item| item.host_range().is_some_and(|range| range.contains(&host));
    directive
        .items
        .iter()
        .find(|item| is_sending(item) && holds(item))
}

/// `always` asks for a copy even with `alloc`, which makes none.
fn is_sending(item: &Item) -> bool {
    let has = |bits| item.map_type.has_any(bits);
    (has(MapType::TO) || has(MapType::ALWAYS) && !has(MapType::FROM))
        && !has(MapType::IMPLICIT | MapType::PRIVATE)
}

/// At the end of a launch, with a word for each 64 bytes of the stretch.
pub fn kernel_wrote(mapping: &Mapping, stretch: usize, written: &[u64], host: &HostBytes) {
    let (overruled, range) = (&mapping.overruled, mapping.contents.stretch(stretch));
    let is_small = mapping.contents.bytes <= LARGE_BYTES;
    if let Some(values) = is_small.then(|| host.of(mapping, range.clone())).flatten() {
        let mut then = lock(&overruled.on_host_then);
        then.resize(mapping.contents.bytes, 0);
        then[range.clone()].copy_from_slice(&values);
        for (word, &bits) in (range.start / 64..).zip(written) {
            overruled.written.set_in(word, bits);
        }
    }
}

/// A word for each 64 bytes of the stretch, unless there are surely none.
pub fn bytes(
    mapping: &Mapping,
    stretch: usize,
    directive: &Directive,
    host: &HostBytes,
) -> Option<Vec<u64>> {
    let (overruled, range) = (&mapping.overruled, mapping.contents.stretch(stretch));
    let mut asked = vec![0; range.len().div_ceil(64)];
    for item in directive.items.iter().filter(|item| is_sending(item)) {
        let start = mapping.host + range.start as u64;
        let offset = |host: u64| range.len().min(host.saturating_sub(start) as usize);
        let bytes = item
            .host_range()
            .map_or(0..0, |it| offset(it.start)..offset(it.end));
        for (index, bits) in bits::words(bytes) {
            asked[index] |= bits & overruled.written.word(range.start / 64 + index);
        }
    }
    asked.iter().find(|&&bits| bits != 0)?;
    let now = host.of(mapping, range.clone())?;
    let changes = bits::differences(&lock(&overruled.on_host_then)[range], &now);
    Some(Vec::from_iter(
        asked
            .iter()
            .zip(changes)
            .map(|(asked, changed)| asked & changed),
    ))
}
