//! Runs the instruction tests of `tests/ptx`, whose README gives their format.
//!
//! The tests go through the CUDA driver API, so the same files check the emulator under
//! `devrt run` and vouch for their own expected values on NVIDIA's driver.

mod case;
mod driver;
mod kernel;
pub mod libdevice;
pub mod value;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use crate::offload::Failure;
use case::{Case, Shape};
use driver::Driver;
use kernel::Kernel;

/// The status of [`run_here`] when the GPU is too old for a file, as in Automake's tests.
pub const TOO_OLD: u8 = 77;

/// The oldest architecture that CUDA 13 supports.
const DEFAULT_ARCHITECTURE: u32 = 75;

/// One test file, with a kernel for each group of cases.
pub struct TestFile {
    /// The compute capability that it needs: 80 for `sm_80`.
    pub architecture: u32,
    /// A whole module, in which the file's lines keep their numbers.
    pub ptx: String,
    kernels: Vec<Kernel>,
}

impl TestFile {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let text =
            fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let architecture = match text
            .lines()
            .find_map(|line| line.strip_prefix("// target: sm_"))
        {
            Some(number) => number
                .parse()
                .map_err(|_| format!("`sm_{number}` is no architecture"))?,
            None => DEFAULT_ARCHITECTURE,
        };
        let mut ptx = String::new();
        if !text.lines().any(|line| line.starts_with(".version")) {
            ptx = format!(".version 8.8 .target sm_{architecture} .address_size 64 ");
        }
        ptx += &text;
        let module = devrt_ptx::parse(&ptx).map_err(|error| error.to_string())?;

        let mut kernels: Vec<Kernel> = Vec::new();
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(_, line)| line.starts_with("// run"))
        {
            let case = Case::parse(number, line, &module)
                .map_err(|why| format!("line {number}: {why}"))?;
            match kernels.last_mut().filter(|kernel| kernel.can_take(&case)) {
                Some(kernel) => kernel.cases.push(case),
                None => kernels.push(Kernel { cases: vec![case] }),
            }
        }
        if kernels.is_empty() {
            return Err("the file has no `// run` line".into());
        }
        ptx.extend(kernels.iter().map(Kernel::ptx));
        Ok(Self {
            architecture,
            ptx,
            kernels,
        })
    }
}

/// The test files of a folder, by name.
pub fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        paths.extend(path.extension().is_some_and(|e| e == "ptx").then_some(path));
    }
    paths.sort();
    Ok(paths)
}

/// Runs one file in this process and prints each wrong result. A fault spoils a CUDA context for
/// good, so each file wants a process of its own.
pub fn run_here(path: &Path) -> ExitCode {
    run(path).unwrap_or_else(|failure| {
        eprintln!("{failure}");
        ExitCode::FAILURE
    })
}

fn run(path: &Path) -> Result<ExitCode, Failure> {
    let file = TestFile::read(path)?;
    let driver = Driver::open()?;
    let module = match driver.load(&file.ptx) {
        Err(_) if driver.architecture()? < file.architecture => return Ok(TOO_OLD.into()),
        loaded => loaded?,
    };
    let mut report = String::new();
    for kernel in &file.kernels {
        let mut slots = kernel.slots();
        let complaints = match driver.launch(&module, &kernel.name(), kernel.shape(), &mut slots) {
            Ok(()) => kernel.complaints(&slots),
            Err(failure) => vec![(&kernel.cases[0], failure)],
        };
        for (case, complaint) in complaints {
            report += &format!(
                "{}:{}: {}: {complaint}\n",
                path.display(),
                case.line,
                case.text
            );
        }
    }
    if report.is_empty() {
        Ok(ExitCode::SUCCESS)
    } else {
        Err(report)
    }
}
