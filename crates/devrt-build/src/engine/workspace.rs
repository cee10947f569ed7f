//! The private folder `.devrt` inside an output folder: its lock, and where each file lies.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process;

use devrt_toolchain::{Diagnostic, IoContext, Result};

use super::step::SOURCES;
use crate::{Event, Observer};

pub struct Workspace {
    pub out: PathBuf,
    pub work: PathBuf,
    sources: Option<PathBuf>,
}

/// The right to write in a workspace. Dropping it tidies up.
pub struct Claim {
    work: PathBuf,
    _lock: File,
}

impl Workspace {
    /// Touches nothing on disk.
    pub fn new(out: &Path, sources: Option<&Path>) -> Result<Self> {
        let out = std::path::absolute(out).cannot("use the output folder", out)?;
        let sources = sources
            .map(|root| fs::canonicalize(root).cannot("find", root))
            .transpose()?;
        Ok(Self {
            work: out.join(".devrt"),
            out,
            sources,
        })
    }

    /// Waits for any other build into the same folder, and clears away what a killed one left.
    pub fn claim(&self, observer: Observer) -> Result<Claim> {
        fs::create_dir_all(&self.work).cannot("make the folder", &self.work)?;
        let path = self.work.join("lock");
        let lock = File::create(&path).cannot("write", &path)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                let notice = format!("waiting for another build into `{}`", self.out.display());
                observer(Event::Message(&Diagnostic::notice(notice)));
                lock.lock().cannot("lock", &path)?;
            }
            // Lustre, unless mounted with `flock`, has no locks; it should still be able to build.
            Err(TryLockError::Error(error)) => {
                let warning =
                    Diagnostic::warning(format!("cannot lock `{}`: {error}", path.display()))
                        .help("run only one build at a time into this folder");
                observer(Event::Message(&warning));
            }
            Ok(()) => {}
        }
        tidy(&self.work);
        if let Some(root) = &self.sources {
            let link = self.work.join(SOURCES);
            symlink(root, &link).cannot("make the link", &link)?;
        }
        Ok(Claim {
            work: self.work.clone(),
            _lock: lock,
        })
    }

    pub fn records(&self) -> PathBuf {
        self.work.join("records")
    }

    /// Where a file is written until it is whole, from the work folder. The process id keeps the
    /// children of a killed build away from the files of the next.
    pub fn draft(&self, path: &str) -> Result<String> {
        let draft = format!("drafts/{}/{path}", process::id());
        make_parent(&self.work.join(&draft))?;
        Ok(draft)
    }

    /// The real place of a path that is relative to the work folder.
    pub fn locate(&self, path: &str) -> PathBuf {
        match (&self.sources, Path::new(path).strip_prefix(SOURCES)) {
            (Some(root), Ok(rest)) => root.join(rest),
            _ => self.work.join(path),
        }
    }

    /// Gives the sources their real paths in what a tool has printed.
    pub fn with_real_paths(&self, text: &str) -> String {
        let Some(root) = &self.sources else {
            return text.to_owned();
        };
        let real =
            |line: &str| line.replacen(&format!("{SOURCES}/"), &format!("{}/", root.display()), 1);
        text.lines().map(real).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        tidy(&self.work);
    }
}

/// The link goes too, since whatever copies the output folder might follow it.
fn tidy(work: &Path) {
    let _ = fs::remove_dir_all(work.join("drafts"));
    let _ = fs::remove_file(work.join(SOURCES));
}

pub fn make_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).cannot("make the folder", folder)
}
