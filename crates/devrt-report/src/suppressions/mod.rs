//! The file of known findings: which of them it covers, and the line that would cover another.

mod fields;
mod parse;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use devrt_finding::{RecordKind, Rule};
use devrt_toolchain::{Diagnostic, IoContext, Result};
use wildmatch::WildMatch;

use crate::entry::Entry;
use crate::locate::Site;
use crate::text;

const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Suppressions {
    file: PathBuf,
    all: Vec<Suppression>,
}

/// What is `None` matches anything.
#[derive(Debug)]
struct Suppression {
    rules: Vec<Rule>,
    file: Option<WildMatch>,
    lines: Option<RangeInclusive<u32>>,
    /// Without spaces.
    variable: Option<WildMatch>,
    /// Its own line in the file, and that line's number.
    typed: String,
    number: usize,
}

impl Suppressions {
    pub fn read(file: &Path) -> Result<Self> {
        let (text, is_whole) =
            text::read(file, MOST_BYTES).cannot("read suppressions from", file)?;
        if !is_whole {
            let (name, limit) = (file.display(), MOST_BYTES >> 20);
            return Err(Diagnostic::error(format!(
                "`{name}` is too large for a file of suppressions: the limit is {limit} MiB"
            ))
            .help("if it is the right file, cover many findings at once: `race src/*.c`"));
        }
        Ok(Self {
            all: parse::file(file, &text)?,
            file: file.to_owned(),
        })
    }

    /// Marks the entries that are covered, and describes each suppression that covers none.
    /// A fault that stopped the program cannot be suppressed.
    pub(crate) fn apply(&self, entries: &mut [Entry]) -> Vec<String> {
        let mut idle = Vec::new();
        for suppression in &self.all {
            let mut is_idle = true;
            for entry in entries.iter_mut() {
                if entry.kind == RecordKind::Found && suppression.covers(entry) {
                    is_idle = false;
                    (entry.suppressed_by).get_or_insert_with(|| suppression.typed.clone());
                }
            }
            if is_idle {
                let Suppression { number, typed, .. } = suppression;
                idle.push(format!("{}:{number}: {typed}", self.file.display()));
            }
        }
        idle
    }
}

impl Suppression {
    fn covers(&self, Entry { finding, sites, .. }: &Entry) -> bool {
        self.rules.contains(&finding.rule)
            && (self.variable.as_ref()).is_none_or(|pattern| {
                let item = without_spaces(finding.variable.as_deref().unwrap_or_default());
                let name = item.split('[').next().unwrap_or_default();
                pattern.matches(&item) || pattern.matches(name)
            })
            && (self.file.is_none() || sites.iter().any(|site| self.names(site)))
    }

    fn names(&self, site: &Site) -> bool {
        let (Site::Line { file, line }, Some(pattern)) = (site, &self.file) else {
            return false;
        };
        if self.lines.as_ref().is_some_and(|it| !it.contains(line)) {
            return false;
        }
        // Any end of the whole path, so that a file serves in whichever folder the run starts.
        let path = std::path::absolute(file).unwrap_or_else(|_| file.clone());
        let path = path.to_string_lossy();
        let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        pattern.matches(&path) || ends.any(|end| pattern.matches(end))
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The line that covers this entry, and as little else as may be.
pub(crate) fn line_for(entry: &Entry) -> String {
    let place = entry.sites.iter().find_map(|site| {
        let Site::Line { file, line } = site else {
            return None;
        };
        // The folders above the working directory differ from one machine to the next.
        let name = file.file_name().filter(|_| file.is_absolute());
        // A backslash would be read as a separator of folders.
        let file = name
            .unwrap_or(file.as_os_str())
            .to_string_lossy()
            .replace('\\', "?");
        Some(match line {
            0 => format!("{file}:*"),
            _ => format!("{file}:{line}"),
        })
    });
    let variable = entry.finding.variable.as_deref();
    let place = place.as_deref().or(variable.and(Some("*")));
    let fields = place.into_iter().chain(variable).map(fields::spelled);
    let rule = entry.finding.rule.name().to_owned();
    fields.fold(rule, |line, field| format!("{line} {field}"))
}
