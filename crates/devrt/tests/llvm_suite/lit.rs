//! Runs one test with LLVM's own driver, `lit`, and the suite's own configuration.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use devrt_testkit::findings::{self, Found};
use devrt_testkit::offload::{
    AMD, Clang, Config, Failure, NVIDIA, Optimisation, Runtime, Workshop,
};
use devrt_testkit::parts::part;
use serde_json::{Value, json};

use crate::exclusions;

const ARCHIVE: &str = "libomptarget.devicertl.a";
/// Where Debian's `llvm-19-tools` puts `FileCheck` and `not`.
const TOOLS: &str = "/usr/lib/llvm-19/bin";

/// The targets that RUN lines may name. Lines for another target than ours do nothing.
const TRIPLES: [&str; 7] = [
    "aarch64-unknown-linux-gnu",
    "amdgcn-amd-amdhsa",
    "nvptx64-nvidia-cuda",
    "powerpc64-ibm-linux-gnu",
    "powerpc64le-ibm-linux-gnu",
    "s390x-ibm-linux-gnu",
    "x86_64-pc-linux-gnu",
];

/// Ends the site configuration. `lit` would drop the variables that attach the emulator, and the
/// suite would point clang at the device runtime of an LLVM build tree.
const LOAD_SUITE: &str = "
import os
config.environment.update(os.environ)
lit_config.load_config(config, config.suite_configuration)
config.substitutions = [(k, '' if k == '%flags_clang' else v) for k, v in config.substitutions]
";

/// A compiler, a device runtime and a card.
#[derive(Clone, Copy)]
pub struct Setup {
    pub name: &'static str,
    clang: Clang,
    runtime: Runtime,
    arch: &'static str,
    lto: bool,
}

pub enum Verdict {
    Passed {
        launched: bool,
    },
    Failed(String),
    /// By the test's own REQUIRES, UNSUPPORTED or XFAIL lines.
    NotForThisCard,
}

fn suite() -> PathBuf {
    part("llvm-source-19").join("offload/test")
}

/// The C and C++ tests, as paths within the suite.
pub fn tests() -> Result<Vec<String>, Failure> {
    let mut tests = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(suite().join(&folder))
            .map_err(|e| e.to_string())?
            .flatten()
        {
            let path = folder.join(entry.file_name());
            if entry.path().is_dir() && entry.file_name() != "Inputs" {
                folders.push(path);
            } else if path.extension().is_some_and(|e| e == "c" || e == "cpp") {
                tests.push(path.display().to_string());
            }
        }
    }
    tests.sort();
    Ok(tests)
}

impl Setup {
    pub const fn new(name: &'static str, clang: Clang, runtime: Runtime) -> Self {
        Self {
            name,
            clang,
            runtime,
            arch: NVIDIA,
            lto: false,
        }
    }

    pub const fn with_lto(self, name: &'static str) -> Self {
        Self {
            name,
            lto: true,
            ..self
        }
    }

    pub const fn on_amd(self, name: &'static str) -> Self {
        Self {
            name,
            arch: AMD[0],
            ..self
        }
    }

    /// The test's programs stay in the scratch folder, where a failure can be looked into.
    pub fn run(self, workshop: &Workshop, test: &str) -> Result<Verdict, Failure> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("llvm-suite")
            .join(self.name)
            .join(test);
        let site = self.site_configuration(workshop, &folder)?;
        let runtime = workshop.runtime_folder(self.clang, self.runtime)?;
        let prepare = || {
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            fs::create_dir_all(&folder)?;
            // Each link names this archive. Elsewhere the runtime comes through the flags.
            if self.lto && self.runtime == Runtime::Ours {
                fs::copy(runtime.join("lib").join(ARCHIVE), folder.join(ARCHIVE))?;
            } else if (self.clang, self.runtime, self.arch)
                == (Clang::V19, Runtime::Upstream, AMD[0])
            {
                symlink(runtime.join(ARCHIVE), folder.join(ARCHIVE))?;
            } else {
                fs::write(folder.join(ARCHIVE), "!<arch>\n")?;
            }
            fs::write(folder.join("lit.site.cfg"), site)
        };
        prepare().map_err(|error| format!("{}: {error}", folder.display()))?;

        let (stats, results) = (folder.join("stats.json"), folder.join("results.json"));
        let mut run = workshop.devrt();
        run.args(["run", "--device", "emulator", "--timeout", "900", "--stats"])
            .arg(&stats);
        let sarif = findings::is_asked_for().then(|| folder.join("findings.sarif"));
        if let Some(file) = &sarif {
            run.args(["--check", "--sarif"]).arg(file);
        }
        run.arg("--").arg(part("python").join("bin/python"));
        run.arg(part("llvm-source-19").join("llvm/utils/lit/lit.py"));
        run.args(["--quiet", "--output"])
            .arg(&results)
            .arg(folder.join(test));
        run.envs(
            self.clang
                .host_libraries()
                .map(|folder| ("LD_LIBRARY_PATH", folder)),
        );
        // Some tests want more host threads than a small machine would grant.
        run.env("KMP_TEAMS_THREAD_LIMIT", "256");
        let output = run.output().map_err(|error| error.to_string())?;

        let Some(results) = read_json(&results) else {
            return Ok(Verdict::Failed(
                String::from_utf8_lossy(&output.stderr).into_owned(),
            ));
        };
        let result = &results["tests"][0];
        let mut errors = sarif.as_deref().map_or(Ok(Vec::new()), Found::all_in)?;
        // Whether it should be stopped is for the test's own lines to say.
        errors.retain(|found| found.is_error && !found.is_stop);
        errors.retain(|found| !exclusions::has_mistake(self.name, test, &found.rule));
        Ok(match result["code"].as_str() {
            Some("PASS") if !errors.is_empty() => Verdict::Failed(format!(
                "unexpected {}\n{}",
                errors[0],
                String::from_utf8_lossy(&output.stderr)
            )),
            Some("UNSUPPORTED" | "XFAIL" | "XPASS") => Verdict::NotForThisCard,
            Some("PASS") => Verdict::Passed {
                launched: read_json(&stats).is_some_and(|stats| stats["launches"].get(0).is_some()),
            },
            _ => Verdict::Failed(result["output"].as_str().unwrap_or_default().to_owned()),
        })
    }

    /// What CMake would write for a build of LLVM, as Python.
    fn site_configuration(self, workshop: &Workshop, folder: &Path) -> Result<String, Failure> {
        // Tests that want optimisation add their own flag after this one.
        let config = Config::new(self.clang, Optimisation::O0).runtime(self.runtime);
        let mut config = config.arch(self.arch);
        if config.is_amd() && self.clang == Clang::V19 {
            // At -O0, its AMD back end crashes.
            config.optimisation = Optimisation::O2;
        }
        let triple = match config.is_amd() {
            true => "amdgcn-amd-amdhsa",
            false => "nvptx64-nvidia-cuda",
        };
        let clang = workshop.clang(config)?;
        let flags: Vec<_> = clang
            .get_args()
            .map(|flag| flag.to_string_lossy())
            .collect();
        let program = clang.get_program().to_string_lossy();
        let suffix = if self.lto { "-LTO" } else { "" };
        let targets = TRIPLES.map(|triple| [triple.to_owned(), format!("{triple}-LTO")]);
        let settings = json!({
            "suite_configuration": suite().join("lit.cfg"),
            "libomptarget_current_target": format!("{triple}{suffix}"),
            "libomptarget_all_targets": targets.as_flattened(),
            "libomptarget_obj_root": folder,
            "libomptarget_filecheck": format!("{TOOLS}/FileCheck"),
            "libomptarget_not": format!("{TOOLS}/not"),
            "test_c_compiler": program,
            "test_cxx_compiler": format!("{program} --driver-mode=g++"),
            "test_fortran_compiler": "",
            "test_compiler_features": ["clang"],
            "test_openmp_flags": shlex::try_join(flags.iter().map(|flag| &**flag)).map_err(|e| e.to_string())?,
            "test_extra_flags": "-pthread",
            "cuda_test_arch": config.arch,
            "amdgpu_test_arch": config.arch,
            "cuda_path": "",
            "cuda_libdir": "",
            "operating_system": "Linux",
            "library_dir": folder,
            "llvm_lib_directory": folder,
            "llvm_library_intdir": folder,
            "omp_header_directory": folder,
            "omp_host_rtl_directory": folder,
            // Debian's host library has the tools interface, but neither debug output nor a C
            // library for the GPU.
            "has_libomptarget_ompt": 1,
            "libomptarget_debug": 0,
            "libomptarget_has_libc": 0,
        });
        Ok(format!("vars(config).update({settings:#}){LOAD_SUITE}"))
    }
}

fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
