//! A user's folder, and commands that run in it with a controlled environment.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, thread};

pub use devrt_testkit::command::{Finished, finish};
pub use devrt_testkit::parts::{checkout, part};
use devrt_toolchain::Digest;
use serde_json::Value;
use tempfile::TempDir;

pub const DEVRT: &str = env!("CARGO_BIN_EXE_devrt");

/// The files of [`Project::library`]. Each source has a header of its own.
const LIBRARY: [(&str, &str); 5] = [
    ("devrt.toml", MANIFEST),
    ("one.h", "#define ONE 1001\n"),
    ("two.h", "#define TWO 2002\n"),
    (
        "one.c",
        "#include \"one.h\"\n#pragma omp declare target\nint one(void) { return ONE; }\n#pragma omp end declare target\n",
    ),
    (
        "two.c",
        "#include \"two.h\"\n#pragma omp declare target\nint two(void) { return TWO; }\n#pragma omp end declare target\n",
    ),
];
pub const MANIFEST: &str = "name = \"tiny\"\nsources = [\"one.c\", \"two.c\"]\n";
/// The bitcode that [`Project::build`] makes of that library.
pub const TINY: &str = "build/lib/libtiny-nvptx-sm_80.bc";

/// Outlives a test. Holds the cache of probes, and the builds that several tests share.
pub fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("building");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Its `bin` leads `PATH`, and has a `devrt` and an `nvidia-smi` that finds no GPU. Commands see
/// `$PARTS`, `$CHECKOUT` and `$FIXTURES`.
pub struct Project {
    pub root: PathBuf,
    _temporary: Option<TempDir>,
}

impl Project {
    pub fn new() -> Self {
        let temporary = TempDir::new_in(scratch()).unwrap();
        Self::furnish(temporary.path().to_owned(), Some(temporary))
    }

    /// An empty folder for a static, which is never dropped.
    pub fn shared(name: &str) -> Self {
        let root = scratch().join(name);
        let _ = fs::remove_dir_all(&root);
        Self::furnish(root, None)
    }

    pub fn library() -> Self {
        let project = Self::new();
        project.write_library(".");
        project
    }

    fn furnish(root: PathBuf, _temporary: Option<TempDir>) -> Self {
        let project = Self { root, _temporary };
        project.link("bin/devrt", DEVRT);
        project.link("bin/nvidia-smi", "/bin/false");
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    fn place(&self, path: &str) -> PathBuf {
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        file
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.place(path), content).unwrap();
    }

    pub fn write_library(&self, folder: &str) {
        for (name, text) in LIBRARY {
            self.write(&format!("{folder}/{name}"), text);
        }
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        symlink(target, self.place(path)).unwrap();
    }

    /// Another process makes the executable: one that a thread of ours has open for writing
    /// while a second thread forks cannot be run.
    pub fn script(&self, path: &str, body: &str) {
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        self.ok(&format!("install -D script.txt {path}"));
    }

    /// An installation of clang whose executable and `lib` folder a test may change.
    pub fn private_clang(&self, prefix: &str, major: u32) {
        self.ok(&format!(
            "mkdir -p {prefix}/bin {prefix}/lib && ln -s /usr/lib/llvm-{major}/lib/clang {prefix}/lib && \
             cp /usr/lib/llvm-{major}/bin/clang {prefix}/bin"
        ));
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let path = [self.path("bin"), "/usr/bin".into(), "/bin".into()];
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", env::join_paths(path).unwrap())
            .env("HOME", &self.root)
            .env("XDG_CACHE_HOME", scratch().join("cache"))
            .env("PARTS", part("cuda-13").parent().unwrap())
            .env("CHECKOUT", checkout())
            .env(
                "FIXTURES",
                checkout().join("crates/devrt/tests/building/fixtures"),
            );
        command
    }

    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.command("bash");
        shell.args(["-euo", "pipefail", "-c", line]);
        shell
    }

    /// Runs a line of bash.
    pub fn run(&self, line: &str) -> Finished {
        finish(&mut self.shell(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Finished {
        self.run(line).succeeded()
    }

    /// Runs a line that must succeed without a warning.
    #[track_caller]
    pub fn quietly(&self, line: &str) {
        assert_eq!(self.ok(line).stderr, "", "{line}");
    }

    /// Runs a line that ends in a `devrt build`, which must succeed.
    #[track_caller]
    pub fn built_by(&self, line: &str) -> Build {
        let run = self.ok(&format!("{line} --json --explain"));
        Build {
            report: run.json(),
            run,
        }
    }

    /// Builds this folder's `devrt.toml`.
    #[track_caller]
    pub fn build(&self, options: &str) -> Build {
        self.built_by(&format!("devrt build --manifest devrt.toml {options}"))
    }

    /// Runs a line that must fail with a cure, before it has made the folder `build`.
    #[track_caller]
    pub fn refuses(&self, line: &str) -> Finished {
        let run = self.run(line).exited(1).said("help: ");
        assert!(!self.has("build"), "{line} left a folder behind");
        run
    }

    /// The IR of a bitcode file.
    pub fn ir(&self, bitcode: &str) -> String {
        self.ok(&format!("llvm-dis-22 -o - {bitcode}")).stdout
    }

    /// The names that a bitcode file defines for others, each after its kind.
    pub fn symbols(&self, bitcode: &str) -> BTreeSet<String> {
        let listing = self.ok(&format!(
            "llvm-nm-22 --defined-only --extern-only {bitcode}"
        ));
        let names = listing
            .stdout
            .lines()
            .map(|line| line.trim_start_matches(['-', ' ']));
        names.map(String::from).collect()
    }

    /// The hash of each file under `folder`, but for the private `.devrt`.
    pub fn contents(&self, folder: &str) -> BTreeMap<String, Digest> {
        self.each_file(folder, |file| Digest::of_file(file).unwrap())
    }

    pub fn times(&self, folder: &str) -> BTreeMap<String, SystemTime> {
        self.each_file(folder, |file| file.metadata().unwrap().modified().unwrap())
    }

    fn each_file<T>(&self, folder: &str, look: impl Fn(&Path) -> T) -> BTreeMap<String, T> {
        let root = self.path(folder);
        let mut find = Command::new("find");
        find.arg(&root).args([
            "-name", ".devrt", "-prune", "-o", "-type", "f", "-printf", "%P\n",
        ]);
        let names = finish(&mut find).succeeded().stdout;
        names
            .lines()
            .map(|name| (name.to_owned(), look(&root.join(name))))
            .collect()
    }

    /// Runs a program on the emulator, and sees that it launched a kernel.
    #[track_caller]
    pub fn emulate(&self, variables: &str, program: &str) -> Finished {
        let run = self.ok(&format!(
            "{variables} devrt run --device emulator --stats stats.json -- {program}"
        ));
        self.assert_launched("stats.json");
        run
    }

    #[track_caller]
    pub fn assert_launched(&self, stats: &str) {
        let stats: Value = serde_json::from_slice(&self.read(stats)).unwrap();
        assert!(!stats["launches"].as_array().unwrap().is_empty());
    }

    /// For a file that another process is about to make.
    pub fn wait_for(&self, path: &str) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !self.has(path) {
            assert!(Instant::now() < deadline, "{path} never appeared");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

/// A `devrt build --json --explain` that succeeded.
pub struct Build {
    pub report: Value,
    pub run: Finished,
}

impl Build {
    pub fn status(&self) -> &str {
        self.report["status"].as_str().unwrap()
    }

    #[track_caller]
    pub fn assert_up_to_date(&self) {
        let found = (self.status(), self.report["steps_run"].as_u64());
        assert_eq!(found, ("up-to-date", Some(0)), "{}", self.run.stderr);
    }

    /// The descriptions of the steps that ran and start with `verb`, sorted.
    pub fn steps(&self, verb: &str) -> Vec<&str> {
        let lines = self
            .run
            .stderr
            .lines()
            .filter(|line| line.starts_with(verb));
        let mut steps: Vec<_> = lines
            .filter_map(|line| Some(line.split_once(": ")?.0))
            .collect();
        steps.sort_unstable();
        steps
    }

    /// The path of a tool, and the reason for taking it.
    pub fn tool(&self, role: &str) -> (&Path, &str) {
        let field = |name| self.report["tools"][role][name].as_str().unwrap();
        (Path::new(field("path")), field("reason"))
    }

    pub fn architectures(&self) -> Vec<&str> {
        let names = self.report["architectures"].as_array().unwrap();
        names.iter().map(|name| name.as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn said(self, text: &str) -> Self {
        let run = self.run.said(text);
        Self { run, ..self }
    }
}
