//! Cold and up-to-date builds, beside CMake and Ninja running LLVM 19's own recipe.
//!
//! A cold build starts with no output folder and an empty cache, and CMake's includes configuring.
//! Both sides run one job per core. CPU time is less disturbed by other load than wall time is.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs, thread};

use devrt_testkit::command::finish;
use devrt_testkit::offload::joined;
use devrt_testkit::parts::{checkout, part};
use tempfile::TempDir;

struct Set {
    name: &'static str,
    /// `all` is 44 architectures to CMake, and more to devrt: every one that the compiler knows.
    architectures: &'static str,
    /// The most that the built-in runtime may take, as a share of CMake's time.
    built_in_target: f64,
}

const SETS: [Set; 3] = [
    Set {
        name: "8 common",
        architectures: "sm_60;sm_70;sm_80;sm_90;gfx908;gfx90a;gfx942;gfx1100",
        built_in_target: 0.15,
    },
    // The worst case: LLVM's sources give other code for each of these.
    Set {
        name: "8 unlike",
        architectures: "sm_60;sm_80;gfx700;gfx803;gfx906;gfx90a;gfx1030;gfx1100",
        built_in_target: 0.15,
    },
    Set {
        name: "all",
        architectures: "all",
        built_in_target: 0.05,
    },
];
const SAME_SOURCES_TARGET: f64 = 0.6;
const UP_TO_DATE_TARGET_MS: f64 = 50.0;

/// In seconds.
#[derive(Clone, Copy)]
struct Time {
    wall: f64,
    cpu: f64,
}

fn main() {
    let quick = env::args().any(|word| word == "--quick");
    println!("{} cores\n", thread::available_parallelism().unwrap());
    println!(
        "| Architectures | Build | Cold, s | CPU, s | Ratio | CPU ratio | Up to date, ms | CPU, ms | Target |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|---|");
    for set in &SETS[..if quick { 1 } else { SETS.len() }] {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let place = |name| folder.path().join(name);
        let [mut configure, mut ninja] = cmake(set.architectures, &place("cmake"));
        let peer = time([&mut configure, &mut ninja]);
        row(
            set,
            "CMake and Ninja",
            peer,
            peer,
            time_again(&mut ninja),
            None,
        );

        let llvm = from_llvm_sources(set.architectures, &place("llvm"));
        let mut built_in = devrt(set.architectures, &place("built-in"));
        built_in.args(["--clang", "clang-22"]);
        for (name, mut build, target) in [
            ("devrt, LLVM 19's sources", llvm, SAME_SOURCES_TARGET),
            ("devrt, built-in runtime", built_in, set.built_in_target),
        ] {
            let cold = time([&mut build]);
            row(set, name, cold, peer, time_again(&mut build), Some(target));
        }
        // `make test-llvm-runtime` does this for every architecture.
        if set.name == SETS[0].name {
            assert_same_as_unshared(set.architectures, &place("llvm"), &place("alone"));
        }
    }
    println!(
        "\nThe bitcode for \"{}\" equals that of builds which share nothing.",
        SETS[0].name
    );
}

fn cmake(architectures: &str, out: &Path) -> [Command; 2] {
    let mut configure = Command::new("cmake");
    configure
        .args([
            "-G",
            "Ninja",
            "-DLLVM_TOOLS_BINARY_DIR=/usr/lib/llvm-19/bin",
        ])
        .arg(joined("-DLLVM_SOURCE=", part("llvm-source-19")))
        .arg(joined(
            "-DLIBOMPTARGET_DEVICE_ARCHITECTURES=",
            architectures,
        ))
        .arg(joined("-S", checkout().join("crates/devrt/benches/build")))
        .arg(joined("-B", out));
    let mut ninja = Command::new("ninja");
    let jobs = format!("-j{}", thread::available_parallelism().unwrap());
    ninja.arg(jobs).arg(joined("-C", out));
    [configure, ninja]
}

fn devrt(architectures: &str, out: &Path) -> Command {
    let mut build = Command::new(env!("CARGO_BIN_EXE_devrt"));
    build
        .args(["build", "--arch", architectures, "--out"])
        .arg(out);
    build
        .env("XDG_CACHE_HOME", out.join("cache"))
        .env_remove("MAKEFLAGS")
        .env_remove("CARGO_MAKEFLAGS");
    build
}

fn from_llvm_sources(architectures: &str, out: &Path) -> Command {
    let mut build = devrt(architectures, out);
    build
        .args(["--clang", "clang-19", "--llvm-source"])
        .arg(part("llvm-source-19"));
    build
}

fn assert_same_as_unshared(architectures: &str, shared: &Path, alone: &Path) {
    for arch in architectures.split(';') {
        finish(&mut from_llvm_sources(arch, alone)).succeeded();
        let vendor = if arch.starts_with("sm_") {
            "nvptx"
        } else {
            "amdgpu"
        };
        let library = PathBuf::from(format!("lib/libomptarget-{vendor}-{arch}.bc"));
        let read = |out: &Path| fs::read(out.join(&library)).unwrap();
        assert!(
            read(shared) == read(alone),
            "{arch} differs from its unshared build"
        );
    }
}

fn time<const N: usize>(commands: [&mut Command; N]) -> Time {
    let (started, cpu_before) = (Instant::now(), children_cpu());
    for command in commands {
        finish(command).succeeded();
    }
    Time {
        wall: started.elapsed().as_secs_f64(),
        cpu: children_cpu() - cpu_before,
    }
}

/// The median wall time and the mean CPU time of a build that has nothing to do.
fn time_again(command: &mut Command) -> Time {
    let mut times = [(); 21].map(|()| time([&mut *command]));
    times.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Time {
        wall: times[times.len() / 2].wall,
        cpu: times.iter().map(|time| time.cpu).sum::<f64>() / times.len() as f64,
    }
}

/// User and system time of the children that have ended, which Linux gives in hundredths.
fn children_cpu() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = stat.rsplit_once(") ").unwrap().1;
    let fields = after_name.split(' ').skip(13).take(2);
    fields
        .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
        .sum()
}

fn row(set: &Set, build: &str, cold: Time, peer: Time, again: Time, target: Option<f64>) {
    let (ratio, cpu_ratio) = (cold.wall / peer.wall, cold.cpu / peer.cpu);
    let verdict = target.map_or(String::new(), |target| {
        let met = ratio <= target && again.wall * 1e3 < UP_TO_DATE_TARGET_MS;
        format!("{target}: {}", if met { "met" } else { "missed" })
    });
    println!(
        "| {} | {build} | {:.1} | {:.1} | {ratio:.3} | {cpu_ratio:.3} | {:.0} | {:.0} | {verdict} |",
        set.name,
        cold.wall,
        cold.cpu,
        again.wall * 1e3,
        again.cpu * 1e3
    );
}
