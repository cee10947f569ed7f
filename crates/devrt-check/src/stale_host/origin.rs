//! Why an item's bytes on the host are stale, and how to tell the user.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use devrt_finding::{Finding, Location, Rule};
use devrt_hooks::directive::Frame;

use crate::mappings::{KernelWrites, Mapped};

pub struct Origin {
    mapped: Mapped,
    pub host: Range<u64>,
    /// Each line that has changed it, with the span of what it changed. The latest is last.
    writes: Vec<(Range<u64>, Location)>,
    pub lifetime: Lifetime,
    /// Whether the last kernel to change it ran without `nowait`.
    pub is_waited_for: bool,
    /// Whether the watch takes all that kernels have written for changed.
    is_estimate: bool,
    /// If it is on a stack.
    pub frame: Option<Frame>,
}

#[derive(PartialEq)]
pub enum Lifetime {
    Mapped,
    /// By this directive, if that is known.
    Dropped(Option<Location>),
}

impl Origin {
    pub fn new(mapped: &Mapped, host: Range<u64>) -> Self {
        Self {
            mapped: mapped.clone(),
            host,
            writes: Vec::new(),
            lifetime: Lifetime::Mapped,
            is_waited_for: false,
            is_estimate: false,
            frame: None,
        }
    }

    pub fn add(&mut self, writes: &KernelWrites) {
        self.is_estimate |= writes.is_estimate;
        let mut span = writes.host.clone();
        if let Some(index) = self.writes.iter().position(|(_, at)| at == writes.write) {
            let (old, _) = self.writes.remove(index);
            span = span.start.min(old.start)..span.end.max(old.end);
        }
        self.writes.push((span, writes.write.clone()));
    }

    /// The device addresses that kernels have written in, if what they changed is yet to be found.
    pub fn take_estimate(&mut self) -> Option<Range<u64>> {
        std::mem::take(&mut self.is_estimate).then_some(())?;
        let spans = || self.writes.iter().map(|(span, _)| span);
        let start = spans().map(|it| it.start).min()?.max(self.host.start);
        let end = spans().map(|it| it.end).max()?.min(self.host.end);
        let on_device = |host| self.mapped.addresses.start + (host - self.host.start);
        Some(on_device(start)..on_device(end))
    }

    pub fn is_global_variable(&self) -> bool {
        self.mapped.clause == "declare target"
    }

    /// If not, its function has returned, and another's variables lie there now.
    pub fn is_in_scope(&self) -> bool {
        self.frame.is_none_or(is_alive)
    }

    pub fn finding(&self, address: u64, read: Location) -> Finding {
        let Mapped { name, clause, .. } = &self.mapped;
        let message = format!(
            "the host reads `{name}`, which a kernel has changed and nothing has copied back"
        );
        let mut finding =
            Finding::new(Rule::StaleHost, message).mention(read, "this reads the old value");
        finding.variable = Some(name.clone());
        if let Some((_, write)) = self
            .writes
            .iter()
            .rfind(|(span, _)| span.contains(&address))
        {
            finding = finding.mention(write.clone(), "a kernel changes it here");
        }
        let (byte, bytes) = (address - self.host.start, self.host.end - self.host.start);
        finding = finding.note(format!(
            "byte {byte} of its {bytes} is among those that differ"
        ));

        let update = format!("put `#pragma omp target update from({name})`");
        if clause == "declare target" {
            return finding
                .note("the device has its own copy of a `declare target` variable")
                .help(format!("{update} before the read"));
        }
        let made = &self.mapped.directive;
        let mapped = match self.mapped.is_implicit {
            true => format!("it is mapped here, by an implicit `{clause}`"),
            false => format!("it is mapped here, by `{clause}`"),
        };
        match &self.lifetime {
            Lifetime::Mapped => finding
                .mention(made.clone(), mapped)
                .note("it is still mapped, and until that ends a `map(from:)` copies nothing")
                .help(format!(
                    "{update} before the read, or give the kernel `map(always, from: {name})`"
                )),
            Lifetime::Dropped(Some(end)) if end != made => finding
                .mention(made.clone(), mapped)
                .mention(end.clone(), "its mapping ends here, and the change is lost")
                .help(format!(
                    "write `map(from: {name})` where the mapping ends, or {update} before that"
                )),
            Lifetime::Dropped(_) => {
                let wanted = if clause == "map(alloc:)" {
                    "from"
                } else {
                    "tofrom"
                };
                finding
                    .mention(made.clone(), mapped)
                    .note("the change was lost when the mapping ended")
                    .help(format!("write `map({wanted}: {name})`"))
            }
        }
    }
}

/// Whether its function has yet to return.
pub fn is_alive(frame: Frame) -> bool {
    let mut slot = [0; 8];
    let memory = File::open("/proc/self/mem");
    let read = memory.and_then(|memory| memory.read_exact_at(&mut slot, frame.slot));
    read.is_ok() && u64::from_ne_bytes(slot) == frame.return_address
}
