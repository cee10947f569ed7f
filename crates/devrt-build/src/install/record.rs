//! What devrt has put in a destination, and the files of others that it has set aside there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use devrt_toolchain::{Diagnostic, Digest, IoContext, Result, stored};
use serde::{Deserialize, Serialize};

use super::Change;
use crate::folder::stays_inside;

const RECORD: &str = "lib/.devrt-installed";
const KEPT_SUFFIX: &str = ".before-devrt";

/// Paths start from `root`.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    #[serde(skip)]
    root: PathBuf,
    /// While a file is being replaced, it has two digests.
    files: BTreeMap<String, Vec<Digest>>,
    /// Those that devrt has made.
    folders: BTreeSet<PathBuf>,
}

impl Record {
    /// Empty if nothing is installed.
    pub fn load(root: &Path) -> Result<Self> {
        let file = root.join(RECORD);
        let record = if file.exists() {
            stored::load(&file)
                .filter(|record: &Self| record.files.keys().all(|path| stays_inside(path)))
        } else {
            Some(Self::default())
        };
        let record = record.ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` is damaged, so devrt cannot tell which files are its own",
                file.display()
            ))
            .help("delete it, and run `devrt install --force`")
        })?;
        Ok(Self {
            root: root.to_owned(),
            ..record
        })
    }

    pub fn save(&self) -> Result<()> {
        let file = self.root.join(RECORD);
        stored::save(&file, self).cannot("write", &file)
    }

    /// Removes the record itself, and the folders that nothing else has come to live in.
    pub fn remove(self) -> Result<()> {
        let file = self.root.join(RECORD);
        if file.exists() {
            fs::remove_file(&file).cannot("remove", &file)?;
        }
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(self.root.join(folder));
        }
        Ok(())
    }

    pub fn paths(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    /// Whether something is there that is not as devrt wrote it.
    pub fn is_foreign(&self, path: &str) -> bool {
        let file = self.root.join(path);
        let is_ours =
            |digests: &Vec<Digest>| Digest::of_file(&file).is_ok_and(|now| digests.contains(&now));
        is_there(&file) && (file.is_symlink() || !self.files.get(path).is_some_and(is_ours))
    }

    /// Notes that `path` is about to get `bytes`.
    pub fn expect(&mut self, path: &str, bytes: &[u8]) {
        let folders = Path::new(path).ancestors().skip(1);
        let missing = folders.filter(|folder| !self.root.join(folder).exists());
        self.folders.extend(missing.map(Path::to_owned));
        self.files
            .entry(path.to_owned())
            .or_default()
            .push(Digest::of(bytes));
    }

    /// Keeps what is at `path`, under a longer name if an earlier file is already being kept.
    pub fn set_aside(&self, path: &str) -> Result<()> {
        let file = self.root.join(path);
        let mut place = kept(&file);
        while is_there(&place) {
            place = kept(&place);
        }
        fs::rename(&file, place).cannot("set aside", &file)
    }

    pub fn put(&mut self, path: &str, bytes: &[u8]) -> Result<Change> {
        let file = self.root.join(path);
        let change = if fs::read(&file).is_ok_and(|present| present == bytes) {
            Change::UpToDate(file)
        } else {
            stored::replace(&file, bytes).cannot("write", &file)?;
            Change::Installed(file)
        };
        self.files.insert(path.to_owned(), vec![Digest::of(bytes)]);
        Ok(change)
    }

    pub fn take_away(&mut self, path: &str) -> Result<Option<Change>> {
        let file = self.root.join(path);
        let change = if self.is_foreign(path) {
            Some(Change::Left(file))
        } else if is_there(&kept(&file)) {
            fs::rename(kept(&file), &file).cannot("restore", &file)?;
            Some(Change::Restored(file))
        } else if is_there(&file) {
            fs::remove_file(&file).cannot("remove", &file)?;
            Some(Change::Removed(file))
        } else {
            None
        };
        self.files.remove(path);
        Ok(change)
    }
}

fn is_there(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

fn kept(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(KEPT_SUFFIX);
    name.into()
}
