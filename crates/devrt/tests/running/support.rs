//! Commands with a controlled environment, and the programs that several tests share.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

pub use devrt_testkit::command::{Finished, finish};
use devrt_testkit::offload::{Clang, Config, Optimisation, Workshop};
use serde_json::Value;
use tempfile::TempDir;

pub const DEVRT: &str = env!("CARGO_BIN_EXE_devrt");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

pub static WORKSHOP: LazyLock<Workshop> = LazyLock::new(|| Workshop::new(DEVRT, SCRATCH));

/// `fixtures/scenes.c`, built by clang 22. Its first argument says what it does.
pub static SCENES: LazyLock<PathBuf> = LazyLock::new(|| build("scenes", v22(), "scenes.c", &[]));

pub fn v22() -> Config {
    Config::new(Clang::V22, Optimisation::O2)
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/running/fixtures")
        .join(name)
}

/// Where a test keeps a file under a name that no other test uses.
pub fn kept(name: &str) -> PathBuf {
    let folder = Path::new(SCRATCH).join("running");
    fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

pub fn build(name: &str, config: Config, source: &str, flags: &[&str]) -> PathBuf {
    let mut clang = WORKSHOP.clang(config).unwrap();
    finish(
        clang
            .arg(fixture(source))
            .args(flags)
            .arg("-o")
            .arg(kept(name)),
    )
    .succeeded();
    kept(name)
}

pub fn folder() -> TempDir {
    WORKSHOP.temporary_folder()
}

/// Sets what a user with clang 22 and CUDA, but no GPU, would have.
pub fn as_user(mut command: Command) -> Command {
    let rocm = ["HIP_DEVICE_LIB_PATH", "ROCM_PATH"];
    for variable in ["CC", "LIBRARY_PATH", "DEVRT_DEVICE", "OMP_TARGET_OFFLOAD"]
        .iter()
        .chain(&rocm)
    {
        command.env_remove(variable);
    }
    command.env("XDG_CACHE_HOME", kept("cache"));
    command.env("CUDA_HOME", Clang::V22.cuda());
    command.env("PATH", path_with("no-gpu"));
    command
}

/// `PATH`, led by a folder of fixtures.
pub fn path_with(tools: &str) -> std::ffi::OsString {
    let usual = env::var_os("PATH").unwrap();
    env::join_paths([fixture(tools)].into_iter().chain(env::split_paths(&usual))).unwrap()
}

pub fn devrt(words: &str) -> Command {
    let mut command = as_user(Command::new(DEVRT));
    command.args(words.split_whitespace());
    command
}

/// `devrt run OPTIONS -- scenes SCENE`
pub fn scene(options: &str, scene: &str) -> Command {
    let mut command = devrt(&format!("run {options} --"));
    command.arg(&*SCENES).arg(scene);
    command
}

pub fn launches(stats: &Path) -> Vec<Value> {
    let stats: Value = serde_json::from_slice(&fs::read(stats).unwrap()).unwrap();
    assert_eq!(stats["version"], 1);
    stats["launches"].as_array().unwrap().clone()
}

/// `file:line` of the line in a fixture that ends in `// mark`.
pub fn marked_line(source: &str, mark: &str) -> String {
    let text = fs::read_to_string(fixture(source)).unwrap();
    let index = text
        .lines()
        .position(|line| line.ends_with(&format!("// {mark}")));
    format!("{source}:{}", index.unwrap() + 1)
}
