//! Prepares a run on a real GPU, and learns from the host library's own profile whether a kernel
//! was launched there.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use devrt_toolchain::{IoContext, Result, Vendor};

use crate::Scratch;

const PROFILE: &str = "LIBOMPTARGET_PROFILE";
/// What the profile calls a launch.
const LAUNCH_EVENT: &str = "\"Total Kernel Target\"";

pub struct Trace(PathBuf);

/// `None` if the user wants that profile for themselves.
pub fn trace(command: &mut Command, folder: &Scratch) -> Option<Trace> {
    env::var_os(PROFILE).is_none().then(|| {
        let file = folder.path().join("trace.json");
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

/// The host library opens `libcuda.so` or `libhsa-runtime64.so`, a link that a bare driver or a
/// container often lacks.
pub enum DriverLibrary {
    Found,
    OnlyVersioned(PathBuf),
    Missing,
}

/// NVIDIA's.
pub fn driver_library() -> DriverLibrary {
    driver_library_of(Vendor::Nvidia)
}

pub fn driver_library_of(vendor: Vendor) -> DriverLibrary {
    let (link, first_call) = names(vendor);
    let find = |name: &str| loaded_from(&CString::new(name).ok()?, first_call);
    // In this order, since a library that is loaded already answers to its versioned name.
    match (find(&format!("{link}.1")), find(link)) {
        // The toolkit's `stubs` folder has a `libcuda.so` that only serves for linking.
        (_, Some(link)) if !link.ends_with("stubs/libcuda.so") => DriverLibrary::Found,
        (Some(library), _) => DriverLibrary::OnlyVersioned(library),
        _ => DriverLibrary::Missing,
    }
}

/// Supplies the link, if it is lacking.
pub fn link_driver(vendor: Vendor, folder: &Scratch) -> Result<()> {
    if let DriverLibrary::OnlyVersioned(library) = driver_library_of(vendor) {
        let link = folder.path().join(names(vendor).0);
        symlink(library, &link).cannot("write", &link)?;
    }
    Ok(())
}

/// Whether the environment asks AMD's runtime to show no card at all.
pub fn amd_cards_are_hidden() -> bool {
    env::var_os("ROCR_VISIBLE_DEVICES").is_some_and(|list| list.is_empty() || list == "-1")
}

/// The link, and the function that starts the driver.
fn names(vendor: Vendor) -> (&'static str, &'static CStr) {
    match vendor {
        Vendor::Nvidia => ("libcuda.so", c"cuInit"),
        Vendor::Amd => ("libhsa-runtime64.so", c"hsa_init"),
    }
}

/// Only the loader knows its whole search path.
fn loaded_from(name: &CStr, first_call: &CStr) -> Option<PathBuf> {
    // SAFETY: a driver does nothing until its first call, and the library is never closed.
    let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) };
    if library.is_null() {
        return None;
    }
    // SAFETY: `Dl_info` is plain pointers, for which null is valid.
    let mut place: libc::Dl_info = unsafe { std::mem::zeroed() };
    // SAFETY: the library is open, and `dladdr` takes any address, null included.
    let is_known =
        unsafe { libc::dladdr(libc::dlsym(library, first_call.as_ptr()), &mut place) } != 0;
    // SAFETY: on success the name is a C string that lives as long as the library.
    let file = is_known.then(|| unsafe { CStr::from_ptr(place.dli_fname) })?;
    std::path::absolute(OsStr::from_bytes(file.to_bytes())).ok()
}
