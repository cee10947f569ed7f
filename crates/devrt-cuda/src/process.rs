//! Fits the emulated card to the device code that this process has loaded.
//!
//! A host library asks for the card's architecture before it shows any image, and never says that
//! the program wants unified memory. Both are read here from the program's own files, so it makes
//! no difference whether a script started it or a plugin holds its kernels.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use devrt_ptx::offload::{Image, Offload};
use object::ReadCache;

#[derive(Default)]
pub struct Needs {
    /// For each file with NVIDIA code, the compute capabilities of its images.
    capabilities: Vec<Vec<u32>>,
    pub unified_memory: bool,
}

impl Needs {
    pub fn of_loaded_files() -> Self {
        let mut needs = Self::default();
        for file in loaded_files().iter().flat_map(File::open) {
            let file = ReadCache::new(file);
            let offload = Offload::read(&file).unwrap_or_default();
            needs.unified_memory |= offload.unified_memory;
            let images = offload.images.iter();
            let capabilities = images.filter_map(Image::compute_capability).collect();
            needs.capabilities.push(capabilities);
        }
        needs
    }

    /// The newest of the capabilities that run code from the most files.
    pub fn capability(&self) -> Option<u32> {
        let files_served = |card: u32| {
            let runs = |&image: &u32| image / 10 == card / 10 && image <= card;
            let files = self.capabilities.iter();
            files.filter(|images| images.iter().any(runs)).count()
        };
        let candidates = self.capabilities.iter().flatten().copied();
        candidates.max_by_key(|&card| (files_served(card), card))
    }
}

/// The files that are mapped as code. Only the executable can be read once it has been deleted.
fn loaded_files() -> BTreeSet<PathBuf> {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let code = maps.split(|&byte| byte == b'\n').filter_map(|line| {
        let (mapping, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
        let path = match path.ends_with(b" (deleted)") {
            true => "/proc/self/exe".as_ref(),
            false => OsStr::from_bytes(path),
        };
        mapping.contains(&b'x').then(|| path.into())
    });
    code.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn card_for(files: &[&[u32]]) -> Option<u32> {
        let needs = Needs {
            capabilities: files.iter().map(|file| file.to_vec()).collect(),
            unified_memory: false,
        };
        needs.capability()
    }

    #[test]
    fn the_card_serves_as_many_files_as_it_can() {
        assert_eq!(card_for(&[&[], &[]]), None);
        assert_eq!(card_for(&[&[75, 90], &[]]), Some(90));
        assert_eq!(card_for(&[&[75, 90], &[70]]), Some(75));
        assert_eq!(card_for(&[&[80], &[86]]), Some(86));
    }
}
