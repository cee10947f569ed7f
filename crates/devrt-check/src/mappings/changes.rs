//! Works out which bytes of a mapping differ between the device and the host.

use std::ops::Range;

use super::contents::STRETCH;
use super::host::HostBytes;
use super::mapping::Mapping;
use super::{Mappings, bits};

impl Mappings {
    /// For a watcher that was given an estimate. `visit` gets each stretch of the host's that holds
    /// some of these device addresses, with the bytes that are changed now: none, if that is unknown.
    /// Returns whether the mapping is still there.
    pub fn changes(
        &self,
        addresses: Range<u64>,
        mut visit: impl FnMut(Range<u64>, &[u64]),
    ) -> bool {
        let Some(mapping) = self.table().mapping_at(addresses.start).cloned() else {
            return false;
        };
        let offset =
            |address| ((address - mapping.addresses.start) as usize).min(mapping.contents.bytes);
        let host = HostBytes::default();
        for stretch in offset(addresses.start) / STRETCH..offset(addresses.end).div_ceil(STRETCH) {
            let changed = changed(&mapping, stretch, self, &host).unwrap_or_default();
            visit(host_side(&mapping, stretch), &changed);
        }
        true
    }
}

pub fn host_side(mapping: &Mapping, stretch: usize) -> Range<u64> {
    let range = mapping.contents.stretch(stretch);
    mapping.host + range.start as u64..mapping.host + range.end as u64
}

/// The bytes of a stretch that differ both from the last copy and from the host's.
pub fn changed(
    mapping: &Mapping,
    stretch: usize,
    mappings: &Mappings,
    host: &HostBytes,
) -> Option<Vec<u64>> {
    let range = mapping.contents.stretch(stretch);
    let mut on_device = vec![0; range.len()];
    let start = mapping.addresses.start + range.start as u64;
    mappings.device.peek(start, &mut on_device).then_some(())?;
    let on_host = host.of(mapping, range)?;
    let changes = mapping.contents.changes(stretch, &on_device);
    let differences = bits::differences(&on_device, &on_host).into_iter();
    Some(differences.zip(changes).map(|(a, b)| a & b).collect())
}
