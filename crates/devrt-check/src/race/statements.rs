//! Says from the source what kind of statement an instruction belongs to.
//!
//! Machine code does not always show that a load or a store was atomic, nor that it was the
//! runtime's and has been inlined. The text of its line mostly does.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use devrt_finding::{Location, SourceLine};
use devrt_simt::Program;

use super::assigned::words;
use crate::location::lines_from;
use crate::sync::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Under `omp atomic`, or with an atomic function.
    Atomic,
    /// It names a variable that is declared `volatile` or atomic, or chooses an atomic's scope.
    Volatile,
    /// It changes such a variable by `++`, `+=` or the like.
    VolatileUpdate,
    Assignment,
    /// The user's own code, with no assignment but any that a macro hides.
    Expression,
    /// A directive, a call of the runtime, or code with no line in a program that has lines.
    Runtime,
    /// The program has no lines, or its source has gone.
    Unknown,
}

impl Statement {
    pub fn is_volatile(self) -> bool {
        matches!(self, Self::Volatile | Self::VolatileUpdate)
    }
}

const SCOPED_FUNCTIONS: [&str; 3] = ["__hip_atomic_", "__opencl_atomic_", "__scoped_atomic_"];
const ATOMIC_FUNCTIONS: [&str; 6] = [
    "__atomic_",
    "__c11_atomic_",
    "__sync_",
    "atomic_flag_",
    "atomic_load",
    "atomic_store",
];
/// Besides OpenMP's own.
const RUNTIME_FUNCTIONS: [&str; 8] = [
    "assert", "calloc", "delete", "free", "malloc", "new", "printf", "realloc",
];
/// They follow `volatile` without being what it declares.
const TYPE_WORDS: [&str; 11] = [
    "bool", "char", "const", "double", "float", "int", "long", "short", "signed", "struct",
    "unsigned",
];

/// Those of one program. Each is worked out when it is first asked for.
pub struct Statements {
    pub program: Arc<Program>,
    by_site: Vec<OnceLock<Statement>>,
    has_lines: bool,
    files: Mutex<HashMap<String, Option<Source>>>,
}

struct Source {
    /// Without their comments.
    lines: Vec<String>,
    volatile_names: HashSet<String>,
}

impl Statements {
    pub fn new(program: Arc<Program>) -> Self {
        let sites = program.functions.iter().map(|it| it.lines.len()).sum();
        Self {
            by_site: vec![OnceLock::new(); sites],
            has_lines: program.functions.iter().any(|it| !it.sources.is_empty()),
            files: Mutex::default(),
            program,
        }
    }

    #[inline]
    pub fn at(&self, site: u32, location: impl FnOnce() -> Location) -> Statement {
        *self.by_site[site as usize].get_or_init(|| match location() {
            Location::Source(lines) => self.of_inlined(&lines),
            _ if self.has_lines => Statement::Runtime,
            _ => Statement::Unknown,
        })
    }

    /// Whether the directives that start at `place` end in a `parallel for`, with no code between.
    pub fn is_parallel_loop(&self, place: &SourceLine) -> bool {
        self.ask(place, |source| Some(source.is_parallel_loop(place.line))) == Some(true)
    }

    fn ask<T>(&self, place: &SourceLine, question: impl FnOnce(&Source) -> Option<T>) -> Option<T> {
        let mut files = lock(&self.files);
        let source = files.entry(place.file.clone()).or_insert_with(|| {
            let first = SourceLine {
                line: 1,
                ..place.clone()
            };
            lines_from(&first).map(Source::new)
        });
        question(source.as_ref()?)
    }

    /// `lines` are the instruction's own, and then those of the calls that it was inlined through.
    fn of_inlined(&self, lines: &[SourceLine]) -> Statement {
        let mut all = lines.iter().map(|place| {
            let statement = self.ask(place, |source| source.statement(place.line));
            statement.unwrap_or(Statement::Unknown)
        });
        let own = all.next().unwrap_or(Statement::Unknown);
        all.find(|&it| it == Statement::Atomic).unwrap_or(own)
    }
}

impl Source {
    fn new(lines: impl Iterator<Item = String>) -> Self {
        let code = |line: String| line.split("//").next().unwrap_or("").trim().to_owned();
        let lines: Vec<_> = lines.map(code).collect();
        let declarations = lines.iter().filter(|line| !line.starts_with('#'));
        let declarations = declarations.flat_map(|line| line.split(';'));
        let declarations = declarations.filter_map(|text| {
            let qualifier = words(text).find(|word| is_qualifier(word))?;
            Some(&text[text.find(qualifier)?..])
        });
        let declarators = declarations.flat_map(|text| text.split(','));
        let declared = declarators.flat_map(|text| words(text.split('=').next().unwrap_or(text)));
        let declared = declared.filter(|word| {
            word.starts_with(|it: char| !it.is_numeric()) && !TYPE_WORDS.contains(word)
        });
        Self {
            volatile_names: declared.map(str::to_owned).collect(),
            lines,
        }
    }

    fn statement(&self, line: u32) -> Option<Statement> {
        let index = (line as usize).checked_sub(1)?;
        let text = self.lines.get(index)?;
        let own = self.directive_through(index);
        // Between a directive and its statement there may be an `#endif`, or another directive.
        let is_no_code = |&it: &usize| {
            let text = &self.lines[it];
            text.is_empty() || text.starts_with('#') || self.directive_through(it).is_some()
        };
        let above = (0..index).rev().take_while(is_no_code);
        let above = Vec::from_iter(above.filter_map(|it| self.directive_through(it)));
        let is_atomic = |directive: &str| words(directive).any(|word| word == "atomic");
        let has = |is_wanted: &dyn Fn(&str) -> bool| words(text).any(is_wanted);
        let calls_runtime = |word: &str| {
            word.starts_with("omp_") && !word.starts_with("omp_get_")
                || RUNTIME_FUNCTIONS.contains(&word)
        };
        let is_worksharing = !above.is_empty() && words(text).next() == Some("for");
        Some(match own {
            Some(directive) if is_atomic(directive) => Statement::Atomic,
            Some(_) => Statement::Runtime,
            _ if above.iter().any(|it| is_atomic(it)) => Statement::Atomic,
            _ if text.contains("omp atomic") => Statement::Atomic,
            _ if has(&|word| ATOMIC_FUNCTIONS.iter().any(|it| word.starts_with(it))) => {
                Statement::Atomic
            }
            _ if has(&|word| self.volatile_names.contains(word) && updates(text, word)) => {
                Statement::VolatileUpdate
            }
            _ if has(&|word| {
                self.volatile_names.contains(word)
                    || SCOPED_FUNCTIONS.iter().any(|it| word.starts_with(it))
            }) =>
            {
                Statement::Volatile
            }
            _ if is_worksharing || has(&calls_runtime) => Statement::Runtime,
            _ if assigns(text) => Statement::Assignment,
            _ if has(&|word| !word.is_empty()) => Statement::Expression,
            _ => Statement::Runtime,
        })
    }

    fn is_parallel_loop(&self, line: u32) -> bool {
        let first = (line as usize).saturating_sub(1);
        let directives =
            (first..self.lines.len()).take_while(|&it| self.directive_through(it).is_some());
        let names = directives.flat_map(|it| words(&self.lines[it]));
        let names: Vec<_> = names.filter(|word| !word.is_empty()).collect();
        names.windows(2).any(|pair| pair == ["parallel", "for"])
    }

    /// The first line of the directive that the line at `index` is, or goes on with.
    fn directive_through(&self, index: usize) -> Option<&str> {
        let continued = self.lines[..index].iter().rev();
        let first = &self.lines[index - continued.take_while(|it| it.ends_with('\\')).count()];
        (first.starts_with('#') && first.contains("pragma")
            || first.starts_with("_Pragma") && first.ends_with(')'))
        .then_some(first)
    }
}

fn assigns(text: &str) -> bool {
    let comparisons = ["==", "!=", "<=", ">="].map(|it| text.matches(it).count());
    let signs = 2 * comparisons[0] + comparisons[1..].iter().sum::<usize>();
    text.matches('=').count() > signs
        || ["++", "--", "<<=", ">>="]
            .iter()
            .any(|it| text.contains(it))
}

/// Whether the statement is nothing but an update of the variable `name`.
fn updates(text: &str, name: &str) -> bool {
    let operator = text.strip_prefix(name).map_or("", str::trim_start);
    let before = text.strip_suffix(';').and_then(|it| it.strip_suffix(name));
    ["++", "--", "+=", "-=", "*="]
        .iter()
        .any(|it| operator.starts_with(it))
        || matches!(before, Some("++" | "--"))
}

/// Whether it makes each access to what it declares atomic, or as good as that.
fn is_qualifier(word: &str) -> bool {
    let is_integer = |name: &str| {
        let name = name.trim_start_matches('u');
        ["bool", "char", "int", "llong", "long", "short", "size_t"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    matches!(word, "volatile" | "_Atomic" | "atomic" | "atomic_ref")
        || word.strip_prefix("atomic_").is_some_and(is_integer)
}

#[cfg(test)]
mod tests {
    use super::Statement::*;
    use super::*;

    #[test]
    fn a_line_is_judged_with_its_directive_and_its_declarations() {
        let lines = [
            ("volatile int ready = 0, other;", Volatile),
            ("#pragma omp parallel for \\", Runtime),
            ("    reduction(+ : sum)", Runtime),
            ("for (int i = 0; i < n; i++) {", Runtime),
            ("  for (j = 0; j < n; j++) // atomic", Assignment),
            (
                "    if (a[omp_get_thread_num()] >= 0 && b == c)",
                Expression,
            ),
            ("#pragma omp atomic write", Atomic),
            ("#endif", Atomic),
            ("      found = 1;", Atomic),
            ("  state.ready = 1;", Volatile),
            ("  other += 2;", VolatileUpdate),
            ("  __atomic_store_n(&done, 1, 0);", Atomic),
            ("  omp_unset_lock(&lock);", Runtime),
            ("}", Runtime),
        ];
        let source = Source::new(lines.iter().map(|line| line.0.to_owned()));
        for (number, (text, expected)) in (1..).zip(lines) {
            assert_eq!(source.statement(number), Some(expected), "{text}");
        }
        assert_eq!(source.statement(99), None);
        assert!(source.is_parallel_loop(2) && !source.is_parallel_loop(7));
    }
}
