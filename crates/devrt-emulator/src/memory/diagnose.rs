//! Says what is wrong with an address that no allocation serves.

use std::fmt::Display;
use std::ops::Range;

use devrt_simt::POISON;

use super::host;
use super::table::{Memory, NEAR_BYTES, Table};
use crate::extent::{Extent, Origin};
use crate::fault::FaultKind;
use crate::layout;

pub struct Diagnosis {
    pub kind: FaultKind,
    /// Ends a sentence about the access: `is a host pointer`.
    pub place: String,
}

impl Memory {
    pub fn diagnose(&self, address: u64, size: u64) -> Diagnosis {
        let table = self.table();
        let on_device = layout::DEVICE.contains(&address);
        let is_near = |extent: &&Extent| match extent.origin {
            Origin::Registered => distance(&extent.addresses, address) == 0,
            Origin::Pinned | Origin::Unified | Origin::Managed(_) => {
                distance(&extent.addresses, address) < NEAR_BYTES
            }
            _ => on_device,
        };
        let above = table
            .live
            .range(address..)
            .next()
            .map(|(_, allocation)| allocation);
        let neighbours = table.at_or_below(address).into_iter().chain(above);
        let nearest = neighbours
            .map(|a| &a.extent)
            .filter(is_near)
            .min_by_key(|e| distance(&e.addresses, address));
        let is_inside = nearest.is_some_and(|extent| extent.addresses.contains(&address));
        let freed = table
            .freed_at(address)
            .filter(|extent| !is_inside && extent.origin != Origin::Registered);

        let (kind, place) = if let Some(extent) = freed {
            (
                FaultKind::UseAfterFree,
                format!("is a use after free of {extent}"),
            )
        } else if !is_inside && layout::RESERVABLE.contains(&address) {
            (
                FaultKind::OutOfBounds,
                "is not mapped, or access to it has not been granted".to_owned(),
            )
        } else if let Some(extent) = nearest {
            return overrun(address, size, &extent.addresses, extent);
        } else if on_device {
            (
                FaultKind::OutOfBounds,
                "is outside any allocation".to_owned(),
            )
        } else if host::mappings()
            .iter()
            .any(|m| m.addresses.contains(&address))
        {
            (
                FaultKind::HostPointer,
                "is through a host pointer, which the device cannot use".to_owned(),
            )
        } else if (address as i64).unsigned_abs() < 1 << 32 {
            (
                FaultKind::NullPointer,
                "is through a null pointer".to_owned(),
            )
        } else if address >> 40 == POISON >> 40 {
            (
                FaultKind::WildPointer,
                "is through an uninitialised pointer".to_owned(),
            )
        } else {
            (
                FaultKind::WildPointer,
                "is outside any allocation: the pointer is invalid".to_owned(),
            )
        };
        Diagnosis { kind, place }
    }
}

/// An access that misses `object`, which lies at `addresses`.
pub fn overrun(address: u64, size: u64, addresses: &Range<u64>, object: impl Display) -> Diagnosis {
    let position = if address < addresses.start {
        format!("{} bytes before the start", addresses.start - address)
    } else if address >= addresses.end {
        format!("{} bytes past the end", address - addresses.end)
    } else {
        let excess = size.saturating_sub(addresses.end - address);
        format!("it reaches {excess} bytes past the end")
    };
    Diagnosis {
        kind: FaultKind::OutOfBounds,
        place: format!("is out of bounds, outside its allocation: {position} of {object}"),
    }
}

impl Table {
    fn freed_at(&self, address: u64) -> Option<&Extent> {
        self.freed
            .iter()
            .find(|extent| extent.addresses.contains(&address))
    }

    pub(super) fn why_not_freed(&self, address: u64) -> String {
        let live = self.at_or_below(address).filter(|a| a.serves(address));
        let reason = match (live.map(|a| &a.extent), self.freed_at(address)) {
            (Some(extent), _) if extent.addresses.start == address => {
                format!("{extent} is not released in this way")
            }
            (Some(extent), _) => format!("it points into the middle of {extent}"),
            (None, Some(extent)) => format!("double free of {extent}"),
            (None, None) => "no allocation starts there".to_owned(),
        };
        format!("invalid free of {address:#x}: {reason}")
    }
}

fn distance(addresses: &Range<u64>, address: u64) -> u64 {
    let last = addresses.end.saturating_sub(1);
    addresses
        .start
        .saturating_sub(address)
        .max(address.saturating_sub(last))
}
