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
use super::window::Window;
use super::{Mappings, bits, loads, lock};

/// Each instruction tends to stay with one mapping, so its number chooses its window.
const WINDOWS: usize = 64;

pub struct Accesses<'a> {
    windows: [Window; WINDOWS],
    notes: Notes<'a>,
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
            directive: launch.region.as_ref().map(|it| it.directive.clone()),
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
        let site = &event.site;
        if event.region != Region::Global || site.lanes == 0 {
            return;
        }
        let window = &mut self.windows[site.instruction as usize % WINDOWS];
        let first = event.address(site.lanes.trailing_zeros() as usize);
        if event.action != Action::Read && !self.notes.moving.is_empty() {
            self.notes.stored(site, first);
        }
        if !window.is_quiet(event, first) && !window.is_clean(event, first, &self.notes.reader) {
            self.notes.follow(window, event, first);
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

impl Notes<'_> {
    #[inline(never)]
    fn follow(&mut self, window: &mut Window, event: &Accessed, first: u64) {
        let (mut lanes, access) = (event.site.lanes, event.access);
        let (bytes, count) = (access.bytes(), lanes.count_ones());
        self.aim(window, first);
        let is_whole = access.skipped | access.overhanging == 0;
        let is_dense = |step| step == bytes && count > lanes.ilog2() - lanes.trailing_zeros();
        let end = event.address(lanes.ilog2() as usize) + bytes;
        let is_one_range = event.step().is_some_and(|step| step == 0 || is_dense(step));
        if is_whole && is_one_range && end <= window.addresses.end {
            self.touch(window, event, first..end, count);
            lanes = 0;
        }
        while lanes != 0 {
            let start = event.address(lanes.trailing_zeros() as usize);
            lanes &= lanes - 1;
            self.aim(window, start);
            if !is_whole {
                elements(access, event.action, start)
                    .for_each(|it| self.touch(window, event, it, 1));
                continue;
            }
            let mut end = start + bytes;
            let is_next = |lanes: u64, end| event.address(lanes.trailing_zeros() as usize) == end;
            while lanes != 0 && end < window.addresses.end && is_next(lanes, end) {
                (lanes, end) = (lanes & (lanes - 1), end + bytes);
            }
            self.touch(window, event, start..end, 1);
        }
        if event.action == Action::Read && window.addresses.contains(&first) {
            window.learn(first, &self.reader);
        }
    }

    #[inline]
    fn aim(&self, window: &mut Window, address: u64) {
        if !window.addresses.contains(&address) {
            let directive = self.launch.region.as_ref().map(|region| region.number);
            *window = Window::at(address, &self.mappings.table(), directive);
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
