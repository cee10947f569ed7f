//! Counts the references that data directives hold, to tell which begin or end a mapping.
//!
//! The host library's own count also has the target regions that happen to be running, so whether
//! a directive really copies depends on timing. This count does not.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use devrt_hooks::directive::{Item, Kind, MapType};

use super::known::Known;
use super::overlap;

/// The time from the first reference to some data until the last one goes.
pub struct Stay {
    pub first_step: u64,
    /// Directives that are in no order have held it together. Each then keeps it for its own
    /// regions, and it is no mistake that any of them may be the first or the last.
    is_shared: AtomicBool,
}

/// A directive's beginning or ending of a stay.
pub struct Change {
    pub host: Range<u64>,
    pub name: Option<&'static str>,
    pub copies: bool,
    /// `None` for an exit that found nothing.
    pub stay: Option<Arc<Stay>>,
}

/// By the address where the data starts on the host.
#[derive(Default)]
pub struct Presence(BTreeMap<u64, Held>);

struct Held {
    end: u64,
    references: u64,
    was_held_twice: bool,
    latest_step: u64,
    stay: Arc<Stay>,
}

impl Stay {
    pub fn is_shared(&self) -> bool {
        self.is_shared.load(Ordering::Relaxed)
    }
}

impl Presence {
    /// `items` have no data that is present for good, nor any that did not get to the device.
    pub fn count(&mut self, kind: Kind, items: &[Item], step: u64, known: &Known) -> Vec<Change> {
        let mut items = Vec::from_iter(items.iter().filter_map(|it| Some((it.host_range()?, it))));
        // A structure comes before its members, which count together with it.
        items.sort_by_key(|(host, _)| (host.start, u64::MAX - host.end));
        let (mut changes, mut rest) = (Vec::new(), &items[..]);
        while let Some((host, _)) = rest.first() {
            let count = rest.partition_point(|(other, _)| other.start < host.end);
            let group;
            (group, rest) = rest.split_at(count);
            let has = |bits| group.iter().any(|(_, it)| it.map_type.has_any(bits));
            let (changed, direction) = match kind {
                Kind::Enter => (self.enter(host, step, known), MapType::TO),
                _ => {
                    let ended = self.exit(host, has(MapType::DELETE), step, known);
                    (ended, MapType::FROM)
                }
            };
            let Some(stay) = changed else { continue };
            changes.extend(group.iter().map(|(host, item)| Change {
                host: host.clone(),
                name: item.name.map(|it| it.text.as_str()),
                copies: item.map_type.has_any(direction),
                stay: stay.clone(),
            }));
        }
        changes
    }

    /// The stay that keeps some data present for code that knows this much.
    pub fn holding(&self, host: &Range<u64>, known: &Known) -> Option<Arc<Stay>> {
        let stay = &self.0[&self.start_of(host)?].stay;
        (stay.is_shared() || known.contains(stay.first_step)).then(|| stay.clone())
    }

    pub fn has(&self, host: &Range<u64>) -> bool {
        self.start_of(host).is_some()
    }

    fn start_of(&self, host: &Range<u64>) -> Option<u64> {
        let (&start, held) = self.0.range(..host.end).next_back()?;
        overlap(&(start..held.end), host).then_some(start)
    }

    fn enter(&mut self, host: &Range<u64>, step: u64, known: &Known) -> Option<Option<Arc<Stay>>> {
        if let Some(held) = self.start_of(host).and_then(|it| self.0.get_mut(&it)) {
            held.references += 1;
            held.was_held_twice = true;
            held.visit(step, known);
            return None;
        }
        let stay = Arc::new(Stay {
            first_step: step,
            is_shared: false.into(),
        });
        let held = Held {
            end: host.end,
            references: 1,
            was_held_twice: false,
            latest_step: step,
            stay: stay.clone(),
        };
        self.0.insert(host.start, held);
        Some(Some(stay))
    }

    fn exit(
        &mut self,
        host: &Range<u64>,
        deletes: bool,
        step: u64,
        known: &Known,
    ) -> Option<Option<Arc<Stay>>> {
        let Some(start) = self.start_of(host) else {
            return Some(None);
        };
        let held = self.0.get_mut(&start)?;
        held.visit(step, known);
        held.references -= 1;
        (held.references == 0 || deletes).then(|| self.0.remove(&start).map(|it| it.stay))
    }
}

impl Held {
    fn visit(&mut self, step: u64, known: &Known) {
        if self.was_held_twice && !known.contains(self.latest_step) {
            self.stay.is_shared.store(true, Ordering::Relaxed);
        }
        self.latest_step = step;
    }
}
