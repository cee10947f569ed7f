//! The temporary folder of one run, which holds the stand-in drivers and a compiled program.

use std::env;
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use devrt_toolchain::{Diagnostic, Result};
use tempfile::TempDir;

/// A private folder that is removed when this is dropped.
pub struct Scratch(TempDir);

impl Scratch {
    /// In the first temporary place that the loader can take a library from.
    pub fn new() -> Result<Self> {
        let mut error = Diagnostic::error("found no temporary folder that programs can run from")
            .help("set TMPDIR to a writable folder whose path has no `:`, `;` or `$`");
        let places = [env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        for place in places.into_iter().chain(devrt_toolchain::cache_dir()) {
            match create_in(&place) {
                Ok(folder) => return Ok(Self(folder)),
                Err(reason) => error = error.note(format!("`{}`: {reason}", place.display())),
            }
        }
        Err(error)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Puts this folder at the front of a search path of `command`.
    pub(crate) fn search_first(&self, command: &mut Command, variable: &str) {
        let mut search = self.path().as_os_str().to_owned();
        if let Some(others) = env::var_os(variable).filter(|path| !path.is_empty()) {
            search.extend([":".into(), others]);
        }
        command.env(variable, search);
    }
}

fn create_in(place: &Path) -> std::io::Result<TempDir> {
    let refuse = |reason| Err(std::io::Error::other(reason));
    let place: PathBuf = path::absolute(place)?;
    let bytes = place.as_os_str().as_bytes();
    if bytes.iter().any(|byte| b":;$".contains(byte)) {
        return refuse("LD_LIBRARY_PATH cannot name it");
    }
    if forbids_execution(&CString::new(bytes)?) {
        return refuse("it is mounted `noexec`");
    }
    TempDir::with_prefix_in("devrt-run-", place)
}

fn forbids_execution(place: &CString) -> bool {
    // SAFETY: `statvfs` is plain integers.
    let mut disk: libc::statvfs = unsafe { std::mem::zeroed() };
    // SAFETY: the path is a C string and `disk` is writable.
    let known = unsafe { libc::statvfs(place.as_ptr(), &mut disk) } == 0;
    known && disk.f_flag & libc::ST_NOEXEC != 0
}
