//! A range of the device's memory that stands for one of the host's.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use devrt_finding::Location;
use devrt_hooks::directive::{Frame, Name};

use super::contents::Contents;
use super::label::{Label, Mapped};
use super::overruled::Overruled;
use super::{Direction, lock, stale_device, transfer};

pub struct Mapping {
    pub addresses: Range<u64>,
    pub host: u64,
    pub label: Label,
    /// The number of the directive that made it, or 0.
    pub maker: u64,
    /// If the host's side is a local variable.
    pub frame: Option<(Frame, Thread)>,
    pub is_host_freed: AtomicBool,
    /// The program is done with it, though a queue may not have freed it yet.
    pub has_ended: AtomicBool,
    pub contents: Contents,
    pub staleness: stale_device::Staleness,
    pub overruled: Overruled,
    pub sends: transfer::Sends,
    /// The latest few, the newest last.
    copies: Mutex<Vec<(Range<usize>, LastCopy)>>,
}

/// Tells a host thread from the others that are alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Thread(usize);

/// What a report says of a copy.
#[derive(Clone, Copy)]
pub struct LastCopy {
    pub direction: Direction,
    /// Unknown for a copy that a queue did later.
    pub directive: Option<&'static Location>,
    /// The item that asked for it.
    pub name: Option<&'static Name>,
}

const KEPT_COPIES: usize = 16;

impl Thread {
    pub fn current() -> Self {
        thread_local!(static PLACE: u8 = const { 0 });
        Self(PLACE.with(|place| place as *const u8 as usize))
    }
}

impl Mapping {
    pub fn new(addresses: Range<u64>, host: u64, label: Label) -> Self {
        let contents = Contents::new((addresses.end - addresses.start) as usize);
        Self {
            addresses,
            host,
            label,
            maker: 0,
            frame: None,
            is_host_freed: false.into(),
            has_ended: false.into(),
            staleness: stale_device::Staleness::new(&contents),
            overruled: Overruled::new(&contents),
            sends: transfer::Sends::new(&contents),
            contents,
            copies: Mutex::default(),
        }
    }

    /// The part of some device addresses that lies in it.
    #[inline]
    pub fn offsets(&self, addresses: Range<u64>) -> Range<usize> {
        let Range { start, end } = self.addresses;
        let offset = |address: u64| (address.min(end).saturating_sub(start)) as usize;
        offset(addresses.start)..offset(addresses.end)
    }

    pub fn whole(&self) -> Mapped {
        self.label.describe(&self.addresses, Some(self.host), None)
    }

    pub fn item_at(&self, offset: usize) -> Mapped {
        let address = self.addresses.start + offset as u64;
        let mut mapped = (self.label).describe(&self.addresses, Some(self.host), Some(address));
        // A routine is given no names, but an update is.
        if let Label::Routine { .. } = self.label
            && let Some(name) = self.last_copy(offset).and_then(|copy| copy.name)
        {
            mapped.name = name.text.clone();
        }
        mapped
    }

    /// Something other than a kernel or the host's side has written these bytes.
    pub fn overwrite(&self, range: Range<usize>) {
        self.contents.overwrite(range.clone());
        self.staleness.copied(range.clone());
        self.overruled.copied(range);
    }

    pub fn remember(&self, range: Range<usize>, copy: LastCopy) {
        let mut copies = lock(&self.copies);
        copies.retain(|(old, _)| old.start < range.start || old.end > range.end);
        if copies.len() == KEPT_COPIES {
            copies.remove(0);
        }
        copies.push((range, copy));
    }

    pub fn last_copy(&self, offset: usize) -> Option<LastCopy> {
        let copies = lock(&self.copies);
        Some(copies.iter().rfind(|(range, _)| range.contains(&offset))?.1)
    }
}
