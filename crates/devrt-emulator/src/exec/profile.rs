//! Counts how often each segment ran, and turns that into counts by function and source line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use devrt_ptx::FunctionId;

use crate::ProfileEntry;
use crate::code::Code;
use crate::fault::demangled;
use crate::module::Image;

#[derive(Clone, Copy, Default)]
struct Runs {
    warps: u64,
    threads: u64,
}

impl Runs {
    fn add(&mut self, other: Self) {
        self.warps += other.warps;
        self.threads += other.threads;
    }
}

/// A function's name, and a file and line.
type Line<'a> = (&'a String, Option<(String, u32)>);

/// By function, then by segment.
#[derive(Default)]
pub struct Profile(BTreeMap<FunctionId, Vec<Runs>>);

impl Profile {
    pub fn record(&mut self, code: &Code, segment: usize, threads: u64) {
        self.segments(code.function, code.segments.len())[segment].add(Runs { warps: 1, threads });
    }

    pub fn absorb(&mut self, other: Self) {
        for (function, theirs) in other.0 {
            let ours = self.segments(function, theirs.len());
            ours.iter_mut()
                .zip(theirs)
                .for_each(|(ours, theirs)| ours.add(theirs));
        }
    }

    fn segments(&mut self, function: FunctionId, count: usize) -> &mut [Runs] {
        self.0
            .entry(function)
            .or_insert_with(|| vec![Runs::default(); count])
    }

    pub fn entries(&self, image: &Image) -> Vec<ProfileEntry> {
        let mut lines = BTreeMap::<_, Runs>::new();
        for (&function, runs) in &self.0 {
            let name = &image.program.functions[function.0].name;
            let segments = image
                .code(function)
                .into_iter()
                .flat_map(|code| &code.segments);
            for (segment, &runs) in segments.zip(runs).filter(|(_, runs)| runs.warps > 0) {
                for instruction in segment.span.clone() {
                    let source = image
                        .program
                        .source(function, instruction as usize)
                        .into_iter()
                        .next();
                    lines
                        .entry((name, source.map(|source| (source.file, source.line))))
                        .or_default()
                        .add(runs);
                }
            }
        }
        let entry = |((function, source), runs): (Line<'_>, Runs)| {
            let (file, line) = source.unzip();
            ProfileEntry {
                function: demangled(function),
                file,
                line: line.unwrap_or(0),
                warp_instructions: runs.warps,
                thread_instructions: runs.threads,
            }
        };
        let mut entries: Vec<_> = lines.into_iter().map(entry).collect();
        entries.sort_by_key(|entry| Reverse(entry.warp_instructions));
        entries
    }
}
