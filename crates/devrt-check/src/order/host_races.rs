//! Finds the races between steps that no address on the device shows.
//!
//! Two regions that map the same data share a copy of it if they happen to overlap, and otherwise
//! get one each. So kernels are compared here by the host's addresses, with each other and with the
//! directives that begin and end mappings. As in OpenMP, a `map` clause acts atomically: it is no
//! race that two regions map the same array, only that they touch the same part of it.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use devrt_finding::{Finding, Location, Rule};
use devrt_hooks::directive::{Directive, Kind, MapType};

use super::footprint::{Footprint, Touch};
use super::known::{Known, WINDOW};
use super::presence::{Change, Stay};
use super::{Order, overlap};

/// Beyond this many ranges of bytes, the oldest steps are forgotten.
const MOST_RANGES: usize = 1 << 21;

/// The steps that a later one may be in no order with.
#[derive(Default)]
pub struct Recent {
    steps: VecDeque<Step>,
    ranges: usize,
}

pub struct Step {
    pub number: u64,
    pub known: Known,
    pub directive: Arc<Directive>,
    pub uses: Vec<Use>,
    pub changes: Vec<Change>,
}

/// A kernel's use of one mapping.
pub struct Use {
    footprint: Footprint,
    /// The data directives that kept the data present for it.
    held_by: Option<Arc<Stay>>,
    /// The region's own clauses would not have supplied what it used.
    needs_presence: bool,
    is_unmapped: bool,
}

impl Use {
    pub fn new(footprint: Footprint, held_by: Option<Arc<Stay>>, region: &Directive) -> Self {
        let writes = footprint.touches.iter().any(|it| it.manner.writes);
        let is_supplied = region.items.iter().any(|item| {
            let covers = |host| overlap(&host, &footprint.host);
            item.has_mapper
                || (item.host_range().is_some_and(covers)
                    && (writes || item.map_type.has_any(MapType::TO)))
        });
        Self {
            footprint,
            held_by,
            needs_presence: !is_supplied,
            is_unmapped: false,
        }
    }

    /// Then the shadow of device memory has compared them.
    fn shares_a_copy_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| &it.footprint.mapped.addresses);
        !self.is_unmapped && !other.is_unmapped && overlap(own, others)
    }
}

impl Recent {
    pub fn any_is_unknown_to(&self, known: &Known) -> bool {
        self.steps.iter().any(|it| !known.contains(it.number))
    }

    pub fn add(&mut self, new: Step) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut seen = HashSet::new();
        for old in &self.steps {
            if new.known.contains(old.number) || old.known.contains(new.number) {
                continue;
            }
            let found = between_kernels(old, &new)
                .chain(with_a_data_directive(old, &new))
                .chain(with_a_data_directive(&new, old));
            findings.extend(found.filter(|finding| {
                let places = finding.mentions.iter().map(|it| it.location.clone());
                seen.insert((finding.variable.clone(), Vec::from_iter(places)))
            }));
        }
        self.ranges += new.ranges();
        self.steps.push_back(new);
        while self.ranges > MOST_RANGES || self.steps.len() > WINDOW as usize {
            self.ranges -= self.steps.pop_front().map_or(0, |it| it.ranges());
        }
        findings
    }

    /// For steps that are known to all that can still come.
    pub fn forget(&mut self, known: &Known) {
        self.steps.retain(|step| {
            let is_known = known.contains(step.number);
            self.ranges -= if is_known { step.ranges() } else { 0 };
            !is_known
        });
    }

    /// Another mapping may get these addresses.
    pub fn freed(&mut self, device: &Range<u64>) {
        for used in self.steps.iter_mut().flat_map(|it| &mut it.uses) {
            used.is_unmapped |= overlap(&used.footprint.mapped.addresses, device);
        }
    }
}

impl Step {
    fn ranges(&self) -> usize {
        let touches = self.uses.iter().flat_map(|it| &it.footprint.touches);
        touches.map(|it| it.bytes.len()).sum()
    }
}

fn pairs<'s, A, B>(some: &'s [A], others: &'s [B]) -> impl Iterator<Item = (&'s A, &'s B)> {
    some.iter()
        .flat_map(move |a| others.iter().map(move |b| (a, b)))
}

fn between_kernels<'s>(a: &'s Step, b: &'s Step) -> impl Iterator<Item = Finding> {
    // The words must not depend on which ran first.
    let (a, b) = match line(a.directive.location) <= line(b.directive.location) {
        true => (a, b),
        false => (b, a),
    };
    pairs(&a.uses, &b.uses).filter_map(|(first, second)| {
        if !overlap(&first.footprint.host, &second.footprint.host)
            || first.shares_a_copy_with(second)
        {
            return None;
        }
        let touches = first.footprint.conflict_with(&second.footprint)?;
        let name = &first.footprint.mapped.name;
        let message = match touches.map(|it| it.manner.writes) {
            [true, true] => format!("two target regions write `{name}` with nothing to order them"),
            _ => format!(
                "one target region writes `{name}` and another reads it, with nothing to order them"
            ),
        };
        let [one, other] = touches;
        let finding = about(name, message)
            .mention(one.location.clone(), label("one region", one))
            .mention(other.location.clone(), label("the other", other))
            .mention(a.directive.location.clone(), "the one region")
            .mention(b.directive.location.clone(), "the other region");
        Some(finding.note("either may run first, or both at once"))
    })
}

fn with_a_data_directive<'s>(kernel: &'s Step, data: &'s Step) -> impl Iterator<Item = Finding> {
    pairs(&kernel.uses, &data.changes).filter_map(|(used, change)| {
        let stay = change.stay.as_ref();
        if !overlap(&used.footprint.host, &change.host) || stay.is_some_and(|it| it.is_shared()) {
            return None;
        }
        let touch = used.footprint.touch_within(&change.host)?;
        let tears = change.copies && touch.manner.writes;
        let is_entry = data.directive.kind == Kind::Enter;
        let is_race = match (stay, &used.held_by) {
            (None, _) => tears,
            (Some(stay), Some(holder)) if !Arc::ptr_eq(stay, holder) => false,
            (Some(stay), _) => {
                (is_entry || kernel.known.contains(stay.first_step))
                    && (tears || used.needs_presence)
            }
        };
        if !is_race {
            return None;
        }
        let name = change.name.unwrap_or(&used.footprint.mapped.name);
        let (done, does) = match (is_entry, change.copies) {
            (true, true) => ("copied to the device", "copies it to the device"),
            (true, false) => ("mapped", "maps it"),
            (false, true) => ("copied back", "copies it back"),
            (false, false) => ("unmapped", "unmaps it"),
        };
        let verb = verb(touch);
        let message =
            format!("`{name}` is {done} and a target region {verb} it, with nothing to order them");
        let finding = about(name, message)
            .mention(data.directive.location.clone(), format!("this {does}"))
            .mention(touch.location.clone(), label("the region", touch))
            .mention(kernel.directive.location.clone(), "the region");
        Some(match is_entry || data.directive.is_nowait {
            true => finding,
            false => {
                finding.note("neither `exit data` nor the end of `target data` waits for tasks")
            }
        })
    })
}

fn about(name: &str, message: String) -> Finding {
    Finding {
        variable: Some(name.to_owned()),
        ..Finding::new(Rule::Race, message).help(Order::CURE)
    }
}

fn label(who: &str, touch: &Touch) -> String {
    format!("{who} {} here", verb(touch))
}

fn verb(touch: &Touch) -> &'static str {
    if touch.manner.writes {
        "writes"
    } else {
        "reads"
    }
}

fn line(location: &Location) -> Option<(&str, u32)> {
    match location {
        Location::Source(lines) => lines.first().map(|it| (it.file.as_str(), it.line)),
        _ => None,
    }
}
