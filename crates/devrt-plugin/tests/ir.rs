//! Runs the plugin in each clang over the files of `tests/plugin`.
//!
//! A file holds its expected output as FileCheck lines. They are matched against clang's remarks
//! and errors, followed by the module. A file whose first line ends in `(fails)` must not compile.
//! Warnings are shown only for one whose first line ends in `(warns)`.
//!
//! The rewrites match whole kernels, so their files are C. Those are compiled at `-O1` for both
//! vendors.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode, Output};

use devrt_testkit::offload::{Clang, joined, succeed};
use devrt_testkit::parts::checkout;
use libtest_mimic::{Arguments, Failed, Trial};

static PLUGIN: &[u8] = devrt_embed::cdylib!(devrt_plugin);

fn main() -> ExitCode {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder can be made");
    let plugin = folder.path().join("plugin.so");
    fs::write(&plugin, PLUGIN).expect("the plugin can be written");

    let files = fs::read_dir(checkout().join("tests/plugin")).expect("the files can be listed");
    let mut trials = Vec::new();
    for file in files.map(|entry| entry.expect("the files can be listed").path()) {
        for clang in [Clang::V19, Clang::V22, Clang::V23] {
            let name = format!(
                "{} {}",
                file.file_stem().unwrap_or_default().display(),
                clang as u8
            );
            let (file, plugin) = (file.clone(), plugin.clone());
            trials.push(Trial::test(name, move || check(&file, clang, &plugin)));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(file: &Path, clang: Clang, plugin: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(file)?;
    let title = text.lines().next().unwrap_or_default();
    let must_fail = title.ends_with("(fails)");
    for target in targets(file, &text)? {
        let mut compile = Command::new(clang.program());
        compile
            .args(target)
            .args(["-nogpulib", "-Rpass=devrt"])
            .args((!title.ends_with("(warns)")).then_some("-w"));
        compile.args(["-fno-discard-value-names", "-S", "-emit-llvm", "-o-"]);
        compile.arg(joined("-fpass-plugin=", plugin)).arg(file);
        judge(file, compile.output()?, must_fail)?;
    }
    Ok(())
}

/// The flags of each compile that a file gets.
fn targets(file: &Path, text: &str) -> Result<Vec<Vec<String>>, Failed> {
    if file.extension().is_some_and(|extension| extension == "c") {
        let device = "-fopenmp -O1 -foffload-lto --offload-device-only -fno-caret-diagnostics";
        let flags =
            |own: &str| Vec::from_iter(device.split(' ').chain(own.split(' ')).map(Into::into));
        let nvidia = "--offload-arch=sm_80 --cuda-feature=+ptx80";
        return Ok([nvidia, "--offload-arch=gfx1100"].map(flags).into());
    }
    let triple = text
        .lines()
        .find_map(|line| line.strip_prefix("target triple = "));
    let triple = triple.ok_or("the file names no target")?.trim_matches('"');
    Ok(vec![vec![format!("--target={triple}")]])
}

fn judge(file: &Path, output: Output, must_fail: bool) -> Result<(), Failed> {
    let printed = [output.stderr, output.stdout].concat();
    // A crash has another status.
    if output.status.code() != Some(must_fail.into()) {
        return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&printed)).into());
    }
    let saved = tempfile::NamedTempFile::new()?;
    fs::write(&saved, printed)?;
    let mut matcher = Command::new("FileCheck-19");
    succeed(matcher.arg(file).stdin(File::open(&saved)?))?;
    Ok(())
}
