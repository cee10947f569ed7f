//! The instruction tests of `tests/ptx`: each file must satisfy NVIDIA's assembler, and give its
//! expected results under `devrt run`.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use devrt_testkit::instructions::{self, TestFile, libdevice};
use devrt_testkit::offload::succeed;
use devrt_testkit::parts::{checkout, part};
use libtest_mimic::{Arguments, Failed, Trial};
use tempfile::TempDir;

/// This executable is also the program that `devrt run` starts, with the file named here.
const FILE_VARIABLE: &str = "DEVRT_INSTRUCTION_TEST";

fn main() -> ExitCode {
    if let Some(file) = env::var_os(FILE_VARIABLE) {
        return instructions::run_here(Path::new(&file));
    }
    let mut trials = vec![
        Trial::test("a_wrong_expectation_fails", a_wrong_expectation_fails),
        Trial::test("emulator::libdevice_matches_libm", || {
            emulate(&libdevice::write_test(TempDir::new()?.path())?)
        }),
    ];
    for file in instructions::files(&checkout().join("tests/ptx")).expect("the folder is there") {
        let name = file
            .file_stem()
            .expect("it has a name")
            .display()
            .to_string();
        let same_file = file.clone();
        trials.push(Trial::test(format!("ptxas::{name}"), move || {
            assemble(&file)
        }));
        trials.push(Trial::test(format!("emulator::{name}"), move || {
            emulate(&same_file)
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn assemble(path: &Path) -> Result<(), Failed> {
    let file = TestFile::read(path)?;
    let folder = TempDir::new()?;
    fs::write(folder.path().join("test.ptx"), file.ptx)?;
    succeed(
        Command::new(part("cuda-13").join("bin/ptxas"))
            .args([
                "-O0",
                &format!("-arch=sm_{}", file.architecture),
                "test.ptx",
            ])
            .current_dir(&folder),
    )?;
    Ok(())
}

fn emulate(path: &Path) -> Result<(), Failed> {
    succeed(
        Command::new(env!("CARGO_BIN_EXE_devrt"))
            .args(["run", "--device", "emulator", "--timeout", "120", "--"])
            .arg(env::current_exe()?)
            .env(FILE_VARIABLE, path),
    )?;
    Ok(())
}

fn a_wrong_expectation_fails() -> Result<(), Failed> {
    let folder = TempDir::new()?;
    let path = folder.path().join("wrong.ptx");
    fs::write(
        &path,
        "// run: add.s32(1, 1) == 2\n// run: add.s32(2, 2) == 5\n",
    )?;
    let failure = emulate(&path).err().ok_or("2 + 2 passed for 5")?;
    match failure.message() {
        Some(text) if text.contains("wrong.ptx:2: add.s32(2, 2): thread 1 gave 4") => Ok(()),
        _ => Err(failure),
    }
}
