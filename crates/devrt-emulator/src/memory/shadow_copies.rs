//! What the host's copies do to shadows, and what they bring the host that is undefined.

use std::sync::Arc;

use super::allocation::Allocation;
use super::shadow::Shadow;
use super::taint::Byte;
use crate::unwritten::UnwrittenResult;

/// One end of a copy, as an allocation and an address in it.
type End = Option<(Arc<Allocation>, u64)>;

/// For a copy that has been checked. An end is `None` in the host's own memory.
pub fn follow_copy(to: &End, from: &End, bytes: u64) -> Vec<UnwrittenResult> {
    let source = shadowed(from).filter(|&(shadow, at)| !shadow.is_defined(at..at + bytes));
    match (shadowed(to), source, from) {
        (Some((target, at)), None, _) => target.define_from_host(at..at + bytes),
        (Some(target), Some(source), _) => carry(target, source, bytes),
        (None, Some(source), &Some((_, address)))
            if to
                .as_ref()
                .is_none_or(|(allocation, _)| allocation.window().on_host) =>
        {
            return results(source, address, bytes);
        }
        (None, ..) => {}
    }
    Vec::new()
}

fn shadowed(end: &End) -> Option<(&Shadow, u64)> {
    let (allocation, address) = end.as_ref()?;
    Some((
        allocation.shadow.as_deref()?,
        address - allocation.window().start,
    ))
}

fn carry((target, to): (&Shadow, u64), (source, from): (&Shadow, u64), bytes: u64) {
    let mut done = 0;
    while done < bytes {
        let room = [to, from].map(|start| 8 - (start + done) % 8);
        let count = room.into_iter().fold(bytes - done, u64::min);
        let piece = &mut [Byte::DEFINED; 8][..count as usize];
        source.read([from + done], piece);
        target.write([to + done], piece);
        done += count;
    }
}

fn results((source, start): (&Shadow, u64), address: u64, bytes: u64) -> Vec<UnwrittenResult> {
    let mut results = Vec::<UnwrittenResult>::new();
    source.each_stored(start..start + bytes, |offset, byte| {
        let Some((tag, dependence)) = byte.mistake() else {
            return;
        };
        let is_alike = |it: &&mut UnwrittenResult| (it.tag, it.dependence) == (tag, dependence);
        match results.iter_mut().rfind(is_alike) {
            Some(result) => result.bytes += 1,
            None => results.push(UnwrittenResult {
                tag,
                dependence,
                address: address + (offset - start),
                bytes: 1,
            }),
        }
    });
    results
}
