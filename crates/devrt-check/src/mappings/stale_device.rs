//! The rule `stale-device`: a kernel reads bytes that the host has changed since the last copy.
//!
//! ARBALEST (Yu et al., 2021) keeps a state for each location, and instruments the host to follow
//! it. Here the host's writes are not seen at all: when a launch first reads a stretch of a mapping,
//! the host's bytes are compared with the last copy. So a launch costs what it touches, however
//! much is mapped, and a host that writes the old value again has changed nothing.
//!
//! A `nowait` kernel runs beside its host thread, which may already be preparing the next data.
//! It is blamed only for bytes that were stale before its task was made as well.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use devrt_finding::{Finding, Location, Rule};
use devrt_hooks::directive::{Directive, MapType};

use super::Direction;
use super::bits::{self, Bits};
use super::contents::Contents;
use super::host::HostBytes;
use super::label::{Label, name_of};
use super::mapping::{Mapping, Thread};
use crate::checker::DeviceBytes;

pub struct Staleness {
    /// For each stretch, the last launch that found no stale byte in it.
    clean_in: Box<[AtomicU64]>,
    /// The bytes that were stale before any of the unfinished `nowait` directives was reached.
    before_tasks: Bits,
}

impl Staleness {
    pub fn new(contents: &Contents) -> Self {
        Self {
            clean_in: bits::zeros(contents.stretches()),
            before_tasks: Bits::new(contents.bytes),
        }
    }

    #[inline]
    pub fn is_clean(&self, stretch: usize, launch: u64) -> bool {
        self.clean_in[stretch].load(Relaxed) == launch
    }

    pub fn set_clean(&self, stretch: usize, launch: u64) {
        self.clean_in[stretch].store(launch, Relaxed);
    }

    pub fn copied(&self, range: Range<usize>) {
        self.before_tasks.clear(range);
    }

    pub fn before_tasks(&self, word: usize) -> u64 {
        self.before_tasks.word(word)
    }
}

/// A word for each 64 bytes of the stretch, if any of them is stale.
pub fn stale_bytes(
    mapping: &Mapping,
    stretch: usize,
    host: &HostBytes,
    device: &dyn DeviceBytes,
) -> Option<Vec<u64>> {
    let (contents, range) = (&mapping.contents, mapping.contents.stretch(stretch));
    contents.is_any_current(range.clone()).then_some(())?;
    let on_host = host.of(mapping, range.clone())?;
    let mut stale = contents.changes(stretch, &on_host);
    (range.start / 64..)
        .zip(&mut stale)
        .for_each(|(word, bits)| *bits &= contents.current(word));
    stale.iter().any(|&bits| bits != 0).then_some(())?;
    // A variable's first value may be a constant on the device, and computed on the host.
    let mut on_device = vec![0; range.len()];
    let start = mapping.addresses.start + range.start as u64;
    device.peek(start, &mut on_device).then_some(())?;
    let differences = bits::differences(&on_host, &on_device);
    differences
        .zip(&mut stale)
        .for_each(|(differing, bits)| *bits &= differing);
    stale.iter().any(|&bits| bits != 0).then_some(stale)
}

/// Notes what is stale now, when no `nowait` directive is unfinished and one is about to be.
pub fn note_before_tasks(mapping: &Mapping, host: &HostBytes, device: &dyn DeviceBytes) {
    let before_tasks = &mapping.staleness.before_tasks;
    for stretch in 0..mapping.contents.stretches() {
        let range = mapping.contents.stretch(stretch);
        before_tasks.clear(range.clone());
        let stale = stale_bytes(mapping, stretch, host, device).unwrap_or_default();
        (range.start / 64..)
            .zip(stale)
            .for_each(|(word, bits)| before_tasks.set_in(word, bits));
    }
}

/// If not, what lies there now is some other object. `stack` is below the launching thread's frames.
pub fn is_host_alive(mapping: &Mapping, host: &HostBytes, (thread, stack): (Thread, u64)) -> bool {
    let has_frame = mapping.frame.is_none_or(|(frame, owner)| {
        let in_slot = host.read(frame.slot, 8);
        (owner != thread || frame.slot > stack)
            && in_slot.is_some_and(|it| it == frame.return_address.to_ne_bytes())
    });
    has_frame && !mapping.is_host_freed.load(Relaxed)
}

pub fn finding(mapping: &Mapping, offset: usize, read: Location, kernel: &Directive) -> Finding {
    let host = mapping.host + offset as u64;
    let mapped = mapping.item_at(offset);
    let name = &mapped.name;
    let message =
        format!("a kernel reads `{name}`, which the host has changed since the last copy");
    let mut finding =
        Finding::new(Rule::StaleDevice, message).mention(read, "this reads the old value");
    let last_copy = mapping.last_copy(offset);
    finding = match last_copy.and_then(|copy| Some((copy.directive?, copy.direction))) {
        Some((copy, Direction::ToDevice)) => finding.mention(copy.clone(), "it was last sent here"),
        Some((copy, Direction::ToHost)) => finding.mention(copy.clone(), "it was last copied here"),
        None if matches!(mapping.label, Label::Variable { .. }) && last_copy.is_none() => finding
            .note("the device has its own copy of a `declare target` variable, with its initial value"),
        None => finding.mention(mapped.directive, "it was mapped here"),
    };
    let byte = mapping.addresses.start + offset as u64 - mapped.addresses.start;
    let bytes = mapped.addresses.end - mapped.addresses.start;
    finding = finding.note(format!(
        "byte {byte} of its {bytes} is among those that differ"
    ));

    let update = format!("put `#pragma omp target update to({name})` after the host's change");
    let sending = kernel.items.iter().find(|item| {
        item.host_range().is_some_and(|range| range.contains(&host))
            && item.map_type.has_any(MapType::TO)
            && !item.map_type.has_any(MapType::IMPLICIT | MapType::PRIVATE)
    });
    finding = match sending {
        Some(item) => {
            let label = "it is present already, so this `map` copies nothing";
            let help = format!("{update}, or write `map(always, to: {})`", name_of(item));
            finding.mention(kernel.location.clone(), label).help(help)
        }
        None => finding.help(update),
    };
    finding.variable = Some(mapped.name);
    finding
}
