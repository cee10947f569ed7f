//! Runs instruction tests on whichever CUDA driver is found: NVIDIA's, or ours under `devrt run`.
//!
//! ```text
//! ptx-tests FOLDER                    every test file, each in a process of its own
//! ptx-tests FILE                      one file
//! ptx-tests --write-libdevice FOLDER  makes the test of NVIDIA's maths library
//! ```

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use devrt_testkit::instructions::{self, TOO_OLD, libdevice};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    match &env::args_os()
        .skip(1)
        .map(PathBuf::from)
        .collect::<Vec<_>>()[..]
    {
        [flag, folder] if flag == "--write-libdevice" => {
            libdevice::write_test(folder)?;
            Ok(ExitCode::SUCCESS)
        }
        [folder] if folder.is_dir() => run_folder(folder),
        [file] => Ok(instructions::run_here(file)),
        _ => Err("usage: ptx-tests FOLDER | FILE | --write-libdevice FOLDER".into()),
    }
}

fn run_folder(folder: &Path) -> Result<ExitCode, Box<dyn Error>> {
    let (mut passed, mut failed) = (0, 0);
    for file in instructions::files(folder)? {
        let status = Command::new(env::current_exe()?).arg(&file).status()?;
        let verdict = if status.success() {
            passed += 1;
            "ok"
        } else if status.code() == Some(TOO_OLD.into()) {
            "not run: it needs a newer GPU"
        } else {
            failed += 1;
            "FAILED"
        };
        println!("{} ... {verdict}", file.display());
    }
    println!("{passed} passed, {failed} failed");
    Ok(if passed > 0 && failed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
