//! Applies each copy to the mappings that it touches.

use std::cell::Cell;
use std::ops::Range;

use devrt_emulator::observe::Copied;
use devrt_hooks::directive::Kind;

use super::label::Label;
use super::mapping::{LastCopy, Mapping};
use super::pairing::Activity;
use super::transfer::Transfer;
use super::{Direction, HostCopy, Mappings};

thread_local! {
    /// The emulator's event lacks the host's address. With it is whether the copy changes nothing.
    static IN_PROGRESS: Cell<Option<(HostCopy, bool)>> = const { Cell::new(None) };
}

impl Mappings {
    /// The driver does each copy to or from the host's own memory inside this.
    pub fn copy<T>(&self, copy: HostCopy, carry_out: impl FnOnce() -> T) -> T {
        let mapping = self.table().mapping_at(copy.device).cloned();
        let transfer = mapping.as_ref().and_then(|it| transfer(it, &copy));
        let is_idle = transfer.is_some_and(|transfer| transfer.is_idle());
        self.watcher.get().inspect(|it| it.copying(&copy));
        IN_PROGRESS.set(Some((copy, is_idle)));
        let outcome = carry_out();
        IN_PROGRESS.set(None);
        self.watcher.get().inspect(|it| it.copied(&copy));
        outcome
    }

    pub(super) fn apply_event(&self, &Copied { to, from, bytes }: &Copied) {
        match (IN_PROGRESS.get(), to, from) {
            (Some((copy, is_idle)), ..) => self.apply(&copy, is_idle),
            // Either end may be the pinned host side of the other.
            (None, Some(to), Some(from)) => {
                for (direction, host, device) in [
                    (Direction::ToHost, to, from),
                    (Direction::ToDevice, from, to),
                ] {
                    self.apply(
                        &HostCopy {
                            direction,
                            host,
                            device,
                            bytes,
                        },
                        false,
                    );
                }
            }
            // A fill, unless it is the loader's of a variable's first value.
            (None, Some(to), None) => {
                for mapping in self.table().mappings_in(to..to + bytes) {
                    if !matches!(mapping.label, Label::Variable { .. }) {
                        mapping.overwrite(mapping.offsets(to..to + bytes));
                    }
                }
            }
            (None, None, _) => {}
        }
    }

    fn apply(&self, copy: &HostCopy, is_idle: bool) {
        let is_mapped = |host| self.by_host.holds(host);
        let paired = Activity::with(|activity| activity.pair_by_copy(copy, is_mapped));
        paired.flatten().into_iter().for_each(|it| self.add(it));
        let mappings = self.table().mappings_in(addresses(copy));
        for mapping in &mappings {
            let (contents, range) = (&mapping.contents, mapping.offsets(addresses(copy)));
            let kind = Activity::with(|activity| activity.directive.kind);
            match (transfer(mapping, copy), copy.direction, kind) {
                (Some(transfer), ..) => self.synchronise(&transfer, is_idle),
                (None, Direction::ToHost, _) => mapping.sends.read(contents, range),
                (None, _, None | Some(Kind::Memcpy)) => mapping.overwrite(range),
                // Within a directive, only the host library writes from elsewhere.
                (None, _, Some(_)) => contents.attach(range),
            }
        }
    }

    fn synchronise(&self, transfer: &Transfer, is_idle: bool) {
        let Transfer { mapping, range, .. } = transfer;
        if !is_idle {
            self.transfers.copying(transfer, &self.tally);
        }
        let start = mapping.addresses.start + range.start as u64;
        let fill = |values: &mut [u8]| _ = self.device.peek(start, values);
        mapping.contents.copy(range.clone(), fill);
        mapping.staleness.copied(range.clone());
        mapping.overruled.copied(range.clone());
        self.transfers.copied(transfer, is_idle, &self.tally);
        mapping.remember(range.clone(), transfer.copy);
        self.deferred.earn(range.len() as u64);
    }
}

fn addresses(copy: &HostCopy) -> Range<u64> {
    copy.device..copy.device.saturating_add(copy.bytes)
}

/// `None` unless the copy is between the two sides of the mapping.
fn transfer<'a>(mapping: &'a Mapping, copy: &HostCopy) -> Option<Transfer<'a>> {
    let distance = mapping.host.wrapping_sub(mapping.addresses.start);
    (copy.host.wrapping_sub(copy.device) == distance).then_some(())?;
    let mut transfer = Transfer {
        mapping,
        range: mapping.offsets(addresses(copy)),
        copy: LastCopy {
            direction: copy.direction,
            directive: None,
            name: None,
        },
        is_first: false,
    };
    Activity::with(|activity| {
        transfer.copy.directive = Some(activity.directive.location);
        transfer.copy.name = activity.item_of(copy).and_then(|item| item.name);
        transfer.is_first = activity.number == mapping.maker;
    });
    Some(transfer)
}
