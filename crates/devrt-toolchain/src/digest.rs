//! What a file holds (`Digest`), and a cheap sign that it still does (`Stamp`).

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// The first 128 bits of a BLAKE3 hash, which is the same in every release of devrt and Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(u128);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        blake3::hash(bytes.as_ref()).into()
    }

    /// Hashes a list, so that `["ab", "c"]` and `["a", "bc"]` differ.
    pub fn of_parts<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            let part = part.as_ref();
            hasher
                .update(&(part.len() as u64).to_le_bytes())
                .update(part);
        }
        hasher.finalize().into()
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        Ok(hasher.update_reader(File::open(path)?)?.finalize().into())
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(u128::from_be_bytes(hash.as_bytes().as_chunks().0[0]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", self.0)
    }
}

/// A file's size, inode and time of last change, which unlike its time of modification cannot be
/// set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = fs::metadata(path)?;
        Ok(Self(
            file.size(),
            file.ino(),
            file.ctime(),
            file.ctime_nsec(),
        ))
    }

    pub fn changed_after(self, time: SystemTime) -> bool {
        let Self(_, _, seconds, nanoseconds) = self;
        let since_epoch = Duration::new(seconds.max(0) as u64, nanoseconds as u32);
        SystemTime::UNIX_EPOCH + since_epoch > time
    }

    /// Whether another change is sure to give another stamp. File systems keep time in ticks: of a
    /// few milliseconds, or of up to two seconds where they store no fractions.
    pub fn is_settled(self) -> bool {
        let Self(.., nanoseconds) = self;
        let tick = Duration::from_millis(if nanoseconds == 0 { 2000 } else { 20 });
        !self.changed_after(SystemTime::now() - tick)
    }
}
