//! The programs in `tests/programs`, and what each one's header asks for.
//!
//! A program is a C or C++ file, or a folder whose `main.c` has the header. Unless the header says
//! otherwise, it must launch a kernel, print exactly `ok` and exit with 0.
//!
//! | Header line | Meaning |
//! |---|---|
//! | `// flags: -DX …` | Further compiler flags |
//! | `// env: NAME=VALUE` | Set when it runs |
//! | `// since: 22` | Older compilers lack what it uses |
//! | `// until: 22` | Newer compilers lack what it uses |
//! | `// runtime: debug` | Link the `--debug` runtime |
//! | `// remark: TEXT` | Above `-O0`, the OpenMPOpt pass must say this |
//! | `// prints: TEXT` | Its output holds this exactly once |
//! | `// mentions: TEXT` | Its output holds this at least once |
//! | `// stops: TEXT` | It must fail, saying this |
//! | `// upstream: TEXT` | Why it may fail on LLVM 22's own runtime although it links |

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::offload::{Config, Executable, Failure, Optimisation, Run, Runtime, Workshop};
use crate::parts::checkout;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Program {
    pub name: String,
    #[serde(skip)]
    pub sources: Vec<PathBuf>,
    pub flags: Vec<String>,
    pub env: Vec<(String, String)>,
    pub prints: Vec<String>,
    pub mentions: Vec<String>,
    pub stops: Option<String>,
    pub upstream_fault: Option<String>,
    since: u8,
    until: Option<u8>,
    debug_runtime: bool,
    remarks: Vec<String>,
}

impl Program {
    /// Every program, in order of name.
    ///
    /// # Panics
    /// If one cannot be read, or has a header line that is not in the table above.
    pub fn all() -> Vec<Self> {
        entries(&checkout().join("tests/programs"))
            .filter(|path| path.is_dir() || is_source(path))
            .map(|path| Self::read(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display())))
            .collect()
    }

    fn read(path: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        let (main, sources) = if path.is_dir() {
            let sources = entries(path).filter(|file| is_source(file));
            (path.join("main.c"), sources.collect())
        } else {
            (path.to_owned(), vec![path.to_owned()])
        };
        let mut program = Self {
            name: path.file_stem().ok_or("no name")?.display().to_string(),
            sources,
            ..Self::default()
        };
        let text = fs::read_to_string(main)?;
        let header = text.lines().map_while(|line| line.strip_prefix("// "));
        for (key, value) in header.filter_map(|line| line.split_once(": ")) {
            match key {
                "flags" => program.flags.extend(value.split(' ').map(String::from)),
                "env" => {
                    let (name, value) = value.split_once('=').ok_or("`env` needs NAME=VALUE")?;
                    program.env.push((name.into(), value.into()));
                }
                "since" => program.since = value.parse()?,
                "until" => program.until = Some(value.parse()?),
                "runtime" if value == "debug" => program.debug_runtime = true,
                "remark" => program.remarks.push(value.into()),
                "prints" => program.prints.push(value.into()),
                "mentions" => program.mentions.push(value.into()),
                "stops" => program.stops = Some(value.into()),
                "upstream" => program.upstream_fault = Some(value.into()),
                prose if prose.contains(' ') => {}
                _ => return Err(format!("unknown header line `{key}: {value}`").into()),
            }
        }
        Ok(program)
    }

    /// `config` with the runtime that this program needs, if the program can be built that way.
    pub fn adapt(&self, config: Config) -> Option<Config> {
        let runtime = match (config.runtime, self.debug_runtime) {
            (Runtime::Upstream, true) => return None,
            (_, true) => Runtime::OursDebug,
            (runtime, false) => runtime,
        };
        let compilers = self.since..=self.until.unwrap_or(u8::MAX);
        compilers
            .contains(&(config.clang as u8))
            .then_some(config.runtime(runtime))
    }

    /// Compiles and links, and checks that the optimiser did what the program is meant to test.
    pub fn build(&self, workshop: &Workshop, config: Config) -> Result<Executable, Failure> {
        let mut arguments: Vec<OsString> = self.sources.iter().map(Into::into).collect();
        arguments.extend(self.flags.iter().map(Into::into));
        if self.remarks.is_empty() || config.optimisation == Optimisation::O0 {
            return workshop.compile(config, arguments);
        }
        arguments.extend(["-Rpass=openmp-opt", "-Rpass-analysis=openmp-opt"].map(Into::into));
        let built = workshop.compile(config, arguments)?;
        match self.remarks.iter().find(|r| !built.messages.contains(*r)) {
            Some(remark) => Err(format!("no remark `{remark}`\n{}", built.messages)),
            None => Ok(built),
        }
    }

    /// Runs on the emulator and judges the outcome.
    pub fn run(&self, workshop: &Workshop, built: &Executable, seed: u64) -> Result<(), Failure> {
        let run = workshop.launch(built, seed, |command| {
            command.envs(self.env.iter().cloned());
        })?;
        self.judge(run).map_err(|why| format!("seed {seed}: {why}"))
    }

    pub fn judge(&self, run: Run) -> Result<(), Failure> {
        let output = format!("{}{}", run.stdout, run.stderr);
        let require = |holds: bool, what: String| match holds {
            true => Ok(()),
            false => Err(format!("it should {what}\n{output}")),
        };
        if let Some(message) = &self.stops {
            // A device prints to standard output, which a source line quoted in a report is not.
            let stopped = !run.succeeded && run.stdout.contains(message);
            return require(stopped, format!("stop with `{message}`"));
        }
        let stdout = run.checked()?.stdout;
        for text in &self.prints {
            let once = stdout.matches(text).count() == 1;
            require(once, format!("print `{text}` once"))?;
        }
        for text in &self.mentions {
            require(stdout.contains(text), format!("mention `{text}`"))?;
        }
        let says_more = !self.prints.is_empty() || !self.mentions.is_empty();
        require(says_more || stdout == "ok\n", "print only `ok`".into())
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    paths.sort();
    paths.into_iter()
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|e| e == "c" || e == "cpp")
}
