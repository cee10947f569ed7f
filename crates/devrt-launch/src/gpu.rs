//! Learns whether a program launched a kernel on a real GPU, from the host library's own profile.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PROFILE: &str = "LIBOMPTARGET_PROFILE";
/// What the profile calls a launch.
const LAUNCH_EVENT: &str = "\"Total Kernel Target\"";

pub struct Trace(PathBuf);

/// `None` if the user wants that profile for themselves.
pub fn trace(command: &mut Command, folder: &Path) -> Option<Trace> {
    env::var_os(PROFILE).is_none().then(|| {
        let file = folder.join("trace.json");
        command.env(PROFILE, &file);
        // Longer than any event, so that only totals are kept.
        command.env("LIBOMPTARGET_PROFILE_GRANULARITY", i32::MAX.to_string());
        Trace(file)
    })
}

impl Trace {
    /// `None` if no profile was written, as by a program that uses the driver directly.
    pub fn launched(&self) -> Option<bool> {
        Some(fs::read_to_string(&self.0).ok()?.contains(LAUNCH_EVENT))
    }
}
