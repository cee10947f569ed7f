//! Finds the host using elements that a copy brought back although nothing on the device wrote them.
//!
//! That is `unwritten`, but it is seen as a stale read is. The watch tells a use from a mere copy;
//! this module chooses what is worth watching, which padding is not.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use devrt_finding::{Finding, Location, Rule};
use devrt_hooks::Preloaded;
use devrt_hooks::directive::{Frame, Kind};

use super::origin::is_alive;
use crate::checker::DeviceBytes;
use crate::mappings::{HostCopy, Mapped, Mappings};

/// Of one copy, these many gaps are watched, and these many bytes at either end of each.
const MOST_GAPS: usize = 512;
const GAP_END_BYTES: u64 = 64 << 10;
/// A time loop would pay for the watch in each round, and show nothing new.
const MOST_COPIES_OF_A_DIRECTIVE: u32 = 32;
const MOST_WATCHED: usize = 64;
const MOST_GAPS_OF_A_STRUCTURE: usize = 16;

pub struct Gaps {
    preloaded: &'static Preloaded,
    mappings: Arc<Mappings>,
    device: Arc<dyn DeviceBytes>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The newest last.
    watched: VecDeque<Arrived>,
    copies: HashMap<&'static Location, u32>,
}

struct Arrived {
    host: Range<u64>,
    mapped: Mapped,
    directive: &'static Location,
    frame: Option<Frame>,
}

impl Gaps {
    pub fn new(
        preloaded: &'static Preloaded,
        mappings: Arc<Mappings>,
        device: Arc<dyn DeviceBytes>,
    ) -> Self {
        Self {
            preloaded,
            mappings,
            device,
            state: Mutex::default(),
        }
    }

    /// During the pause of a copy to the host, after it.
    pub fn copied_back(&self, copy: &HostCopy) -> Option<()> {
        let Preloaded {
            memory, directives, ..
        } = self.preloaded;
        let gaps = (self.device).unwritten_gaps(copy.device, copy.bytes, MOST_GAPS);
        (!gaps.is_empty() && !looks_like_structures(&gaps)).then_some(())?;
        let directive = directives.current()?;
        (!directive.is_nowait && directive.kind != Kind::Memcpy).then_some(())?;
        let mapped = self.mappings.mapped_at(copy.device)?;
        let offset = copy.device.wrapping_sub(mapped.addresses.start);
        (copy.host.wrapping_sub(mapped.host?) == offset).then_some(())?;

        let host = copy.host..copy.host + copy.bytes;
        let frame = directives.frame_holding(host.start);
        let mut state = self.state();
        let copies = state.copies.entry(directive.location).or_default();
        (*copies < MOST_COPIES_OF_A_DIRECTIVE).then(|| *copies += 1)?;
        state.watched.retain(|it| it.host != host);
        if state.watched.len() == MOST_WATCHED {
            memory.forget_unwritten(state.watched.pop_front()?.host);
        }
        state.watched.push_back(Arrived {
            host: host.clone(),
            mapped,
            directive: directive.location,
            frame,
        });
        drop(state);
        let ends = gaps.iter().flat_map(|gap| {
            let [start, end] = [gap.start, gap.end].map(|offset| host.start + offset);
            let head_end = end.min(start + GAP_END_BYTES);
            [
                start..head_end,
                head_end.max(end.saturating_sub(GAP_END_BYTES))..end,
            ]
        });
        ends.for_each(|bytes| memory.watch_unwritten(bytes, host.clone()));
        Some(())
    }

    /// For when other threads may have written them unseen.
    pub fn forget_all(&self) {
        let watched = std::mem::take(&mut self.state().watched);
        for arrived in watched {
            self.preloaded.memory.forget_unwritten(arrived.host);
        }
    }

    /// This thread uses a watched byte. `place` says where, unless it is no code of the program's.
    pub fn used(&self, address: u64, place: Option<Location>) -> Option<Finding> {
        let mut state = self.state();
        let index = (state.watched.iter()).rposition(|it| it.host.contains(&address))?;
        let arrived = state.watched.remove(index)?;
        drop(state);
        (self.preloaded.memory).forget_unwritten(arrived.host.clone());
        arrived.frame.is_none_or(is_alive).then_some(())?;
        Some(arrived.finding(address, place?))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Arrived {
    fn finding(self, address: u64, read: Location) -> Finding {
        let Mapped {
            name,
            clause,
            directive: made,
            addresses,
            host,
            ..
        } = self.mapped;
        let message = format!(
            "the host reads a part of `{name}` that was copied back before anything on the device had written it"
        );
        let mut finding =
            Finding::new(Rule::Unwritten, message).mention(read, "unwritten bytes are used here");
        let room = format!("`{clause}` makes room for `{name}` on the device");
        finding = match made == *self.directive {
            true => finding.mention(made, format!("{room}, and all of it is copied back")),
            false => finding
                .mention(made, room)
                .mention(self.directive.clone(), "it is copied back here"),
        };
        let sending = match clause.as_str() {
            "map(from:)" => format!("use `map(tofrom: {name})` where it is first mapped"),
            "map(alloc:)" => format!("use `map(to: {name})` where it is first mapped"),
            _ => format!("send it first with `target update to({name})`"),
        };
        let byte = address - host.unwrap_or(self.host.start);
        let bytes = addresses.end - addresses.start;
        finding.variable = Some(name);
        finding
            .note(format!("byte {byte} of its {bytes} is among them, and the copy has replaced the host's own value"))
            .help(format!("{sending}; or write all of it on the device, or copy back only what is written"))
    }
}

/// Whether the gaps repeat from the start, as padding and unused members do. The border of a grid
/// repeats too, but only after a whole row. The last gap may hold elements that are not in use.
fn looks_like_structures(gaps: &[Range<u64>]) -> bool {
    let [first, inner @ .., _] = gaps else {
        return false;
    };
    let is_ragged = |gap: &Range<u64>| !(gap.start | gap.end).is_multiple_of(4);
    let period_of = |count: usize| {
        let period = inner[count].start - inner[0].start;
        let mut pairs = inner.iter().zip(&inner[count..]);
        (pairs.all(|(gap, next)| *next == (gap.start + period..gap.end + period))).then_some(period)
    };
    let most = (inner.len() / 2).min(MOST_GAPS_OF_A_STRUCTURE);
    let period = (1..=most).find_map(period_of);
    inner.iter().any(is_ragged) || period.is_some_and(|period| first.end - first.start < period)
}
