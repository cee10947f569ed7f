//! Copies an output folder to a prefix, or to where its clang looks, and takes it away again.
//!
//! Invariant: a file that devrt did not write is never lost. A record in the destination holds the
//! digest of each file installed, and whatever `force` replaces is kept until `uninstall`.

mod destination;
mod record;

use std::collections::BTreeSet;
use std::path::PathBuf;

use devrt_toolchain::{Diagnostic, Result};

pub use self::destination::Destination;
use self::record::Record;
use crate::Folder;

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

/// Changes nothing if any file in the way is another's, unless `force` is set. Files of an earlier
/// installation of the same library that this one lacks are removed.
pub fn install(folder: &Folder, destination: &Destination, force: bool) -> Result<Vec<Change>> {
    let files = destination.files_from(folder)?;
    let mut record = Record::load(destination.root())?;
    let foreign: Vec<_> = files
        .keys()
        .filter(|path| record.is_foreign(path))
        .collect();
    if !force && !foreign.is_empty() {
        let error = Diagnostic::error(format!(
            "`{}` already has files that devrt did not put there",
            destination.root().display()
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
        record.expect(path, bytes);
    }
    record.save()?;
    let mut changes = Vec::new();
    for (path, bytes) in &files {
        if foreign.contains(&path) {
            record.set_aside(path)?;
        }
        changes.push(record.put(path, bytes)?);
    }
    let libraries: BTreeSet<_> = files.keys().filter_map(|path| library_of(path)).collect();
    for path in record.paths() {
        if !files.contains_key(&path)
            && library_of(&path).is_some_and(|name| libraries.contains(name))
        {
            changes.extend(record.take_away(&path)?);
        }
    }
    record.save()?;
    Ok(changes)
}

/// Removes the files that `install` wrote and that are still as it wrote them.
pub fn uninstall(destination: &Destination) -> Result<Vec<Change>> {
    let mut record = Record::load(destination.root())?;
    let mut changes = Vec::new();
    for path in record.paths() {
        changes.extend(record.take_away(&path)?);
    }
    record.remove()?;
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
