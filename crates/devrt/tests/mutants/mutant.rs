//! One mutation of one program: its name, and how to build it.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use devrt_testkit::offload::{Clang, Config, Executable, Failure, Optimisation};
use devrt_testkit::parts::checkout;
use devrt_testkit::programs::Program;
use tempfile::TempDir;

use crate::WORKSHOP;
use crate::operators::{self, Mutation, Operator};
use crate::source::Source;

/// Beside `tests/programs`. Those of `tests/check` were written for this test: they have the data
/// directives, `private` clauses and dependences that the runtime's own tests have little use for.
const FURTHER_SUBJECTS: [&str; 8] = [
    "benches/kernels/dot.c",
    "benches/kernels/generic.c",
    "benches/kernels/moments.c",
    "benches/kernels/rows.c",
    "tests/check/clean_cooperating_threads.c",
    "tests/check/clean_heat_equation.c",
    "tests/check/clean_particles.cpp",
    "tests/check/clean_stages_in_flight.c",
];

pub struct Mutant {
    /// Such as `tests/programs/sections.c drop-reduction 2`, for the second place in that file.
    pub name: String,
    pub operator: &'static Operator,
    pub mutation: Mutation,
    /// What the mutation takes out or changes.
    pub original: String,
    /// Where else its mistake shows, as its label has it.
    pub further_lines: Option<RangeInclusive<u64>>,
    pub program: Program,
    text: String,
}

/// The programs of one file that end well.
fn subjects() -> Vec<Program> {
    let mut programs = Program::all();
    let read = |path| Program::read(&checkout().join(path), &[]).unwrap();
    programs.extend(FURTHER_SUBJECTS.map(read));
    programs.retain(|it| {
        let is_usual = |config| it.adapt(config) == Some(config);
        it.sources.len() == 1 && it.stops.is_none() && LEVELS.map(config).into_iter().all(is_usual)
    });
    programs
}

const LEVELS: [Optimisation; 3] = [Optimisation::O0, Optimisation::O2, Optimisation::Lto];

fn config(level: Optimisation) -> Config {
    Config::new(Clang::V22, level)
}

impl Mutant {
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for program in subjects() {
            let path = &program.sources[0];
            let source = Source::new(fs::read_to_string(path).unwrap());
            let path = path.strip_prefix(checkout()).unwrap().display();
            for operator in operators::ALL {
                let each = |(number, mutation): (u32, Mutation)| Self {
                    name: format!("{path} {} {number}", operator.name),
                    operator,
                    original: source.quoted(mutation.span.clone()),
                    text: source.replacing(mutation.span.clone(), &mutation.replacement),
                    mutation,
                    further_lines: None,
                    program: program.clone(),
                };
                all.extend((1..).zip(operator.mutations(&source)).map(each));
            }
        }
        all
    }

    /// Stands in for chance, so that nobody chooses the sample or its levels.
    pub fn lot(&self) -> u64 {
        let hash = blake3::hash(self.name.as_bytes());
        u64::from_le_bytes(*hash.as_bytes().first_chunk().unwrap())
    }

    pub fn config(&self) -> Config {
        config(LEVELS[(self.lot() % 3) as usize])
    }

    pub fn file_name(&self) -> &str {
        self.path().file_name().unwrap().to_str().unwrap()
    }

    /// The folder holds the source, which a user would still have when the program is checked.
    pub fn build(&self) -> Result<(Executable, TempDir), Failure> {
        let folder = WORKSHOP.temporary_folder();
        let file = folder.path().join(self.file_name());
        fs::write(&file, &self.text).map_err(|error| error.to_string())?;
        let headers = self.path().parent().unwrap().to_owned();
        let mut arguments = vec![file, "-I".into(), headers, operators::PLAIN_ADD.into()];
        arguments.extend(self.program.flags.iter().map(PathBuf::from));
        Ok((WORKSHOP.compile(self.config(), arguments)?, folder))
    }

    fn path(&self) -> &Path {
        &self.program.sources[0]
    }
}
