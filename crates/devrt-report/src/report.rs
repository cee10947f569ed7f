//! All that one run has found.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::Path;

use devrt_finding::{Record, RecordKind};

use crate::entry::{self, Entry};
use crate::suppressions::Suppressions;
use crate::{render, sarif};

pub struct Report {
    /// Errors first, then the notes that cost most.
    pub(crate) entries: Vec<Entry>,
    pub(crate) coverage: Coverage,
    /// Says of each suppression that matched nothing where it is.
    pub(crate) idle_suppressions: Vec<String>,
}

/// How much of the program was seen, as far as its records do not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    NoKernel,
    EndedBySignal(i32),
}

impl Report {
    pub fn new(
        records: impl IntoIterator<Item = Record>,
        coverage: Coverage,
        suppressions: &Suppressions,
    ) -> Self {
        let mut entries = entry::merge(records);
        entries.sort_by_cached_key(|Entry { finding, sites, .. }| {
            let cost = Reverse(finding.bytes);
            (finding.rule, cost, sites.clone(), finding.variable.clone())
        });
        let idle_suppressions = suppressions.apply(&mut entries);
        Self {
            entries,
            coverage,
            idle_suppressions,
        }
    }

    /// Whether a checker has found an error that is not suppressed.
    pub fn has_new_errors(&self) -> bool {
        self.untold().any(|entry| entry.finding.rule.is_error())
    }

    /// For a terminal, in colour. The last line sums it up.
    pub fn render(&self) -> String {
        render::report(self)
    }

    /// A finding with no source line is laid to the file `subject`, as code scanning needs a place.
    pub fn write_sarif(&self, subject: &Path, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, &sarif::log(self, subject))?;
        writeln!(out)
    }

    pub(crate) fn of_kind(&self, kind: RecordKind) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.kind == kind)
    }

    /// What the user has neither suppressed nor been told.
    pub(crate) fn untold(&self) -> impl Iterator<Item = &Entry> {
        let found = (self.entries.iter())
            .filter(|it| matches!(it.kind, RecordKind::Found | RecordKind::Fatal));
        found.filter(|entry| entry.suppressed_by.is_none())
    }

    /// Why there may be more to find.
    pub(crate) fn gap(&self) -> Option<String> {
        let has = |kind| self.of_kind(kind).next().is_some();
        Some(match self.coverage {
            _ if has(RecordKind::Refused) => "it gave up before the program's end".into(),
            _ if has(RecordKind::Stopped) || has(RecordKind::Fatal) => {
                "the program was stopped before its end".into()
            }
            Coverage::EndedBySignal(signal) => format!("signal {signal} ended the program"),
            Coverage::NoKernel => "no kernel was launched".into(),
            Coverage::Whole => return None,
        })
    }
}
