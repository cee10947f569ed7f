//! Copies an output folder to a prefix, or to where its clang looks, and takes it away again.
//!
//! Invariant: a file that devrt did not write is never lost. A record in the destination holds the
//! digest of each file installed, and whatever `force` replaces is kept until `uninstall`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use devrt_toolchain::{
    Clang, Diagnostic, Digest, IoContext, Named, Result, ToolRequest, Toolchain, stored,
};
use serde::{Deserialize, Serialize};

use crate::Folder;
use crate::folder::{DESCRIPTION, stays_inside};

const RECORD: &str = "lib/.devrt-installed";
const KEPT_SUFFIX: &str = ".before-devrt";

#[derive(Clone, Debug)]
pub struct Destination {
    /// With `DESTDIR` before it.
    root: PathBuf,
    /// The compiler whose installation this is. That gets only the libraries.
    clang: Option<Clang>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Installed(PathBuf),
    UpToDate(PathBuf),
    Removed(PathBuf),
    /// What `force` had replaced is back.
    Restored(PathBuf),
    /// Someone has changed the file since it was installed, so it stays.
    Left(PathBuf),
}

/// What devrt has put in a destination, by paths from its root.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// While a file is being replaced, it has two digests.
    files: BTreeMap<String, Vec<Digest>>,
    folders: BTreeSet<PathBuf>,
}

impl Destination {
    pub fn prefix(prefix: &Path, destdir: Option<&Path>) -> Result<Self> {
        let prefix = std::path::absolute(prefix).cannot("use the prefix", prefix)?;
        let root = match destdir {
            Some(stage) => stage.join(
                prefix
                    .components()
                    .filter(|part| *part != Component::RootDir)
                    .collect::<PathBuf>(),
            ),
            None => prefix,
        };
        Ok(Self { root, clang: None })
    }

    /// The installation of `clang`, where it finds the libraries without flags.
    pub fn compiler(clang: Named, destdir: Option<&Path>) -> Result<Self> {
        let request = ToolRequest {
            clang: Some(clang),
            ..ToolRequest::default()
        };
        let clang = Toolchain::find(&request, &|_| Ok(()))?.clang;
        let libraries = clang.library_dir();
        let prefix = Self::prefix(libraries.parent().unwrap_or(&libraries), destdir)?;
        Ok(Self {
            clang: Some(clang),
            ..prefix
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn load_record(&self) -> Result<Option<Record>> {
        let file = self.root.join(RECORD);
        if !file.exists() {
            return Ok(None);
        }
        let record = stored::load(&file)
            .filter(|record: &Record| record.files.keys().all(|path| stays_inside(path)));
        record.map(Some).ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` is damaged, so devrt cannot tell which files are its own",
                file.display()
            ))
            .help("delete it, and run `devrt install --force`")
        })
    }

    fn save_record(&self, record: &Record) -> Result<()> {
        let file = self.root.join(RECORD);
        stored::save(&file, record).cannot("write", &file)
    }
}

impl Record {
    fn owns(&self, root: &Path, path: &str) -> bool {
        let file = root.join(path);
        let is_ours =
            |digests: &Vec<Digest>| Digest::of_file(&file).is_ok_and(|now| digests.contains(&now));
        !file.is_symlink() && self.files.get(path).is_some_and(is_ours)
    }

    fn take_away(&mut self, root: &Path, path: &str) -> Result<Option<Change>> {
        let file = root.join(path);
        let change = if is_there(&file) && !self.owns(root, path) {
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

/// Changes nothing if any file in the way is another's, unless `force` is set. Files of an earlier
/// installation of the same library that this one lacks are removed.
pub fn install(folder: &Folder, destination: &Destination, force: bool) -> Result<Vec<Change>> {
    let root = &destination.root;
    if fs::canonicalize(root)
        .is_ok_and(|root| fs::canonicalize(&folder.path).is_ok_and(|out| out == root))
    {
        return Err(Diagnostic::error("the prefix is the output folder itself")
            .help("choose another --prefix"));
    }
    if let (Some(clang), Some(major)) = (&destination.clang, folder.clang_major)
        && clang.major != major
    {
        return Err(
            Diagnostic::error(format!("this build is for clang {major}, not for {clang}"))
                .help("run `devrt build` with that compiler first"),
        );
    }
    let is_library = |path: &&str| path.starts_with("lib/") && !path.starts_with("lib/cmake/");
    let mut files = BTreeMap::new();
    for path in folder
        .outputs
        .iter()
        .map(String::as_str)
        .chain([DESCRIPTION])
    {
        if destination.clang.is_none() || is_library(&path) {
            let file = folder.path.join(path);
            let bytes = fs::read(&file)
                .cannot("read", &file)
                .map_err(|error| error.help("run `devrt build` again"))?;
            files.insert(path, bytes);
        }
    }
    let mut record = destination.load_record()?.unwrap_or_default();
    let foreign: Vec<&str> = files
        .keys()
        .copied()
        .filter(|path| is_there(&root.join(path)) && !record.owns(root, path))
        .collect();
    if !force && !foreign.is_empty() {
        let error = Diagnostic::error(format!(
            "`{}` already has files that devrt did not put there",
            root.display()
        ));
        let error = foreign.iter().fold(error, |error, path| {
            error.note(format!("{path} would be replaced"))
        });
        return Err(error.help(
            "choose another --prefix, or pass --force; `devrt uninstall` then brings them back",
        ));
    }

    // The record is written first, so that an installation that stops halfway can be undone.
    for (path, bytes) in &files {
        let missing = Path::new(path)
            .ancestors()
            .skip(1)
            .filter(|folder| !root.join(folder).exists());
        record.folders.extend(missing.map(Path::to_owned));
        record
            .files
            .entry((*path).to_owned())
            .or_default()
            .push(Digest::of(bytes));
    }
    destination.save_record(&record)?;
    let mut changes = Vec::new();
    for (path, bytes) in &files {
        let file = root.join(path);
        if foreign.contains(path) {
            keep(&file).cannot("set aside", &file)?;
        }
        if fs::read(&file).is_ok_and(|present| present == *bytes) {
            changes.push(Change::UpToDate(file));
        } else {
            stored::replace(&file, bytes).cannot("write", &file)?;
            changes.push(Change::Installed(file));
        }
        record
            .files
            .insert((*path).to_owned(), vec![Digest::of(bytes)]);
    }
    let libraries: BTreeSet<_> = files.keys().filter_map(|path| library_of(path)).collect();
    let is_obsolete = |path: &&String| {
        !files.contains_key(path.as_str())
            && library_of(path).is_some_and(|name| libraries.contains(name))
    };
    for path in record
        .files
        .keys()
        .filter(is_obsolete)
        .cloned()
        .collect::<Vec<_>>()
    {
        changes.extend(record.take_away(root, &path)?);
    }
    destination.save_record(&record)?;
    Ok(changes)
}

/// Removes the files that `install` wrote and that are still as it wrote them.
pub fn uninstall(destination: &Destination) -> Result<Vec<Change>> {
    let root = &destination.root;
    let Some(mut record) = destination.load_record()? else {
        return Ok(Vec::new());
    };
    let mut changes = Vec::new();
    for path in record.files.keys().cloned().collect::<Vec<_>>() {
        changes.extend(record.take_away(root, &path)?);
    }
    let file = root.join(RECORD);
    fs::remove_file(&file).cannot("remove", &file)?;
    for folder in record.folders.iter().rev() {
        // Fails, as it should, if something else has come to live there.
        let _ = fs::remove_dir(root.join(folder));
    }
    Ok(changes)
}

/// The name of the library that a file belongs to: `omptarget` for `lib/libomptarget-nvptx.bc`.
fn library_of(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?.strip_prefix("lib")?;
    let ends = ["-nvptx", "-amdgpu", ".devicertl"]
        .into_iter()
        .filter_map(|mark| name.rfind(mark));
    Some(
        ends.max()
            .map_or(crate::recipe::RUNTIME, |end| &name[..end]),
    )
}

fn is_there(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

fn kept(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(KEPT_SUFFIX);
    name.into()
}

/// Sets a file aside, under a longer name if an earlier one is already being kept.
fn keep(file: &Path) -> io::Result<()> {
    let mut place = kept(file);
    while is_there(&place) {
        place = kept(&place);
    }
    fs::rename(file, place)
}
