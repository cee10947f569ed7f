//! Puts the stand-in driver in a program's way, and reads back what it recorded.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use devrt_driver::session::{self, Event, Settings, Stats};
use devrt_finding::Record;
use devrt_toolchain::{Arch, Diagnostic, IoContext, Result, Vendor};

use crate::{Options, Scratch};

static LIBCUDA: &[u8] = devrt_embed::cdylib!(devrt_cuda);

pub struct Journal(PathBuf);

/// Writes the driver into `folder`, where `command` must look for libraries first.
pub fn attach(command: &mut Command, options: &Options, folder: &Scratch) -> Result<Journal> {
    let library = folder.path().join("libcuda.so.1");
    fs::write(&library, LIBCUDA)
        .and_then(|()| symlink(&library, folder.path().join("libcuda.so")))
        .cannot("write", &library)?;
    // So that `devrt run -- make check` can link with `-lcuda` too.
    folder.search_first(command, "LIBRARY_PATH");
    // The host library's pool hands out oversized, reused blocks, which hides overruns and stale
    // pointers.
    command.env("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0");
    // This is about the machine's own cards.
    command.env_remove("CUDA_VISIBLE_DEVICES");

    let Journal(journal) = Journal::of(folder);
    File::create(&journal).cannot("write", &journal)?;
    let settings = Settings {
        seed: options.seed,
        deadline: options
            .timeout
            .and_then(|limit| SystemTime::now().checked_add(limit)),
        capability: options.arch.as_ref().map(Arch::number),
        stats: options.stats.is_some() || options.profile,
        profile: options.profile,
    };
    command.envs(session::environment(&settings, &journal));
    Ok(Journal(journal))
}

pub fn check_architecture(arch: Option<&Arch>) -> Result<()> {
    match arch {
        Some(arch) if arch.vendor() != Vendor::Nvidia => Err(Diagnostic::error(format!(
            "the emulator cannot run {arch} code"
        ))
        .note("it emulates NVIDIA's GPUs only")
        .help("leave out --arch, or name one such as sm_80")),
        _ => Ok(()),
    }
}

impl Journal {
    pub fn of(folder: &Scratch) -> Self {
        Self(folder.path().join("journal"))
    }

    pub fn add(&self, record: &Record) -> Result<()> {
        session::append(&self.0, record).cannot("write", &self.0)
    }

    pub fn records(&self) -> Result<impl Iterator<Item = Record> + use<>> {
        session::records(&self.0).cannot("read", &self.0)
    }

    pub fn events(&self) -> Result<impl Iterator<Item = Event>> {
        session::events(&self.0).cannot("read", &self.0)
    }

    pub fn launches(&self) -> Result<impl Iterator<Item = Stats>> {
        Ok(self.events()?.filter_map(|event| match event {
            Event::Finished(stats) => Some(stats),
            _ => None,
        }))
    }
}
