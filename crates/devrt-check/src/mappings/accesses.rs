//! Follows one host thread's share of a launch's reads and writes of mappings.

use std::collections::HashMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use devrt_emulator::observe::{Accessed, Action, Site, Totals};
use devrt_emulator::{KernelObserver, Region};
use devrt_simt::{Access, Program};

use super::contents::STRETCH;
use super::host::HostBytes;
use super::launch::{Events, Instruction, Launch, StaleRead};
use super::mapping::Mapping;
use super::stale_device::Reader;
use super::{Mappings, bits, loads, lock};

/// Each instruction tends to stay with one mapping, so its number chooses its window.
const WINDOWS: usize = 64;

pub struct Accesses<'a> {
    windows: [Window; WINDOWS],
    notes: Notes<'a>,
}

/// A mapping, or the gap between two.
#[derive(Default)]
struct Window {
    addresses: Range<u64>,
    mapping: Option<Arc<Mapping>>,
    /// Not if the launch's own directive has made the mapping.
    may_be_stale: bool,
}

struct Notes<'a> {
    mappings: &'a Mappings,
    launch: Arc<Launch>,
    reader: Reader<'a>,
    program: Arc<Program>,
    /// Stores of stale bytes that were only moved so far, with the keys of their reads.
    moving: HashMap<Instruction, Vec<(Instruction, u64)>>,
    events: Events,
}

impl<'a> Accesses<'a> {
    pub fn new(
        mappings: &'a Mappings,
        launch: Arc<Launch>,
        id: u64,
        program: Arc<Program>,
    ) -> Self {
        let reader = Reader {
            launch: id,
            is_nowait: (launch.region.as_ref()).is_some_and(|it| it.directive.is_nowait),
            host: HostBytes::default(),
            device: &*mappings.device,
        };
        Self {
            windows: std::array::from_fn(|_| Window::default()),
            notes: Notes {
                mappings,
                launch,
                reader,
                program,
                moving: HashMap::new(),
                events: Events::default(),
            },
        }
    }
}

impl KernelObserver for Accesses<'_> {
    fn wants_accesses(&self) -> bool {
        true
    }

    fn accessed(&mut self, event: &Accessed) {
        let (site, bytes) = (&event.site, event.access.bytes());
        if event.region != Region::Global || site.lanes == 0 {
            return;
        }
        let window = &mut self.windows[site.instruction as usize % WINDOWS];
        let (first, last) = (site.lanes.trailing_zeros(), site.lanes.ilog2());
        let start = event.address(first as usize);
        let end = event.address(last as usize).wrapping_add(bytes);
        self.notes.aim(window, start);
        if event.action != Action::Read && !self.notes.moving.is_empty() {
            self.notes.stored(site, start);
        }
        let is_whole = event.access.skipped | event.access.overhanging == 0;
        let is_within = start < end && end <= window.addresses.end;
        let is_dense = |step| step == 0 || step == bytes && site.lanes.count_ones() > last - first;
        match event.step().filter(|_| is_within) {
            Some(_) if window.is_quiet(event.action) => return,
            Some(step) if is_whole && is_dense(step) => {
                return self
                    .notes
                    .touch(window, event, start..end, site.lanes.count_ones());
            }
            _ => {}
        }
        let mut lanes = site.lanes;
        while lanes != 0 {
            let start = event.address(lanes.trailing_zeros() as usize);
            lanes &= lanes - 1;
            self.notes.aim(window, start);
            if window.is_quiet(event.action) {
                continue;
            }
            match is_whole {
                true => self.notes.touch(window, event, start..start + bytes, 1),
                false => elements(event.access, event.action, start)
                    .for_each(|element| self.notes.touch(window, event, element, 1)),
            }
        }
    }

    fn finish(self: Box<Self>, _: &Totals) {
        lock(&self.notes.launch.events).add(self.notes.events);
    }
}

/// The bytes that the program asked for. A widened read is sure of only its first.
fn elements(access: &Access, action: Action, start: u64) -> impl Iterator<Item = Range<u64>> {
    let used = (0..access.elements).filter(|index| access.skipped >> index & 1 == 0);
    used.map(move |index| {
        let start = start + u64::from(index) * u64::from(access.size);
        let is_widened = action == Action::Read && access.overhanging >> index & 1 != 0;
        start..start + if is_widened { 1 } else { access.size.into() }
    })
}

impl Window {
    /// Whether there is nothing to learn from such an access.
    #[inline]
    fn is_quiet(&self, action: Action) -> bool {
        self.mapping.as_ref().is_none_or(|mapping| {
            action == Action::Read && !self.may_be_stale && !mapping.sends.has_any()
        })
    }
}

impl Notes<'_> {
    #[inline]
    fn aim(&self, window: &mut Window, address: u64) {
        if !window.addresses.contains(&address) {
            *window = self.window_at(address);
        }
    }

    #[cold]
    fn window_at(&self, address: u64) -> Window {
        let table = self.mappings.table();
        let Some(mapping) = table.mapping_at(address) else {
            let addresses = table.gap_at(address);
            return Window {
                addresses,
                ..Window::default()
            };
        };
        Window {
            addresses: mapping.addresses.clone(),
            may_be_stale: (self.launch.region.as_ref())
                .is_some_and(|it| it.number != mapping.maker),
            mapping: Some(mapping.clone()),
        }
    }

    #[inline(always)]
    fn touch(&mut self, window: &Window, event: &Accessed, addresses: Range<u64>, lanes: u32) {
        let Some(mapping) = &window.mapping else {
            return;
        };
        let range = mapping.offsets(addresses);
        if range.is_empty() {
            return;
        }
        let (first, last) = (range.start / STRETCH, (range.end - 1) / STRETCH);
        if event.action != Action::Write {
            if mapping.sends.has_any() {
                mapping.sends.read(&mapping.contents, range.clone());
            }
            let is_clean = |stretch| self.reader.is_clean(mapping, stretch);
            if window.may_be_stale && !(is_clean(first) && is_clean(last)) {
                self.check(mapping, event, range.clone(), lanes);
            }
        }
        if event.action != Action::Read {
            mapping.contents.write(range);
            for stretch in [first, last] {
                if mapping.contents.is_first_write(stretch, self.reader.launch) {
                    self.note_written(mapping, stretch, &event.site);
                }
            }
        }
    }

    #[cold]
    fn note_written(&mut self, mapping: &Arc<Mapping>, stretch: usize, site: &Site) {
        let written = self
            .events
            .written
            .entry((mapping.addresses.start, stretch));
        written.or_insert_with(|| (mapping.clone(), (site.function, site.instruction)));
    }

    /// Looks for stale bytes among those that some lanes read.
    fn check(&mut self, mapping: &Arc<Mapping>, event: &Accessed, range: Range<usize>, lanes: u32) {
        let (mut first, mut elements, version) = (None, 0, mapping.contents.version());
        for (word, bits) in bits::words(range.clone()) {
            let stale = self.reader.stale_in(mapping, word) & bits;
            if stale != 0 {
                first.get_or_insert(word * 64 + stale.trailing_zeros() as usize);
                elements += stale_elements(stale, event.access.bytes());
            }
        }
        let Some(offset) = first else {
            return;
        };
        let is_uniform = range.len() as u64 <= event.access.bytes();
        let count = if is_uniform { lanes.into() } else { elements };
        let instruction = (event.site.function, event.site.instruction);
        let key = (instruction, mapping.addresses.start);
        let read = match self.events.stale_reads.entry(key) {
            Entry::Occupied(read) => read.into_mut(),
            Entry::Vacant(place) => {
                let function = &self.program.functions[instruction.0.0];
                let stores = loads::stores_of_move(function, instruction.1);
                for &store in stores.iter().flatten() {
                    self.moving
                        .entry((instruction.0, store))
                        .or_default()
                        .push(key);
                }
                place.insert(StaleRead {
                    mapping: mapping.clone(),
                    version,
                    offset,
                    count: 0,
                    is_used: stores.is_none(),
                })
            }
        };
        read.offset = read.offset.min(offset);
        read.count += count;
    }

    /// Stale bytes that are moved into the program's own data, and not a local, count as used.
    #[cold]
    fn stored(&mut self, site: &Site, address: u64) {
        let store = (site.function, site.instruction);
        if self.moving.contains_key(&store) && self.mappings.table().is_data(address) {
            for key in self.moving.remove(&store).unwrap_or_default() {
                self.events
                    .stale_reads
                    .entry(key)
                    .and_modify(|read| read.is_used = true);
            }
        }
    }
}

/// How many aligned elements of a size have a bit in a word.
fn stale_elements(mut bits: u64, size: u64) -> u64 {
    let mut count = 0;
    while bits != 0 {
        let next = (u64::from(bits.trailing_zeros()) / size + 1) * size;
        bits &= u64::MAX.unbounded_shl(next as u32);
        count += 1;
    }
    count
}
