//! Puts the library in a program's way through which the checker sees the host.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use devrt_driver::session::CHECK_VARIABLE;
use devrt_toolchain::{IoContext, Result};

use crate::Scratch;

static LIBRARY: &[u8] = devrt_embed::cdylib!(devrt_preload);
const NAME: &str = "libdevrt-preload.so";

/// Does nothing unless `command` is to be checked. It must look for libraries in `folder`.
pub fn attach(command: &mut Command, folder: &Scratch) -> Result<()> {
    if value_for(command, CHECK_VARIABLE).is_none() {
        return Ok(());
    }
    let library = folder.path().join(NAME);
    fs::write(&library, LIBRARY).cannot("write", &library)?;
    // The loader splits the list at spaces too. A bare name has none, but is lost to a script that
    // sets its own search path.
    let has_space = library.as_os_str().as_bytes().contains(&b' ');
    let entry = match has_space {
        true => NAME.as_ref(),
        false => library.as_os_str(),
    };
    prepend(command, "LD_PRELOAD", entry);
    command.envs([devrt_hsa::CHECKING_ENVIRONMENT]);
    // As a shared library, AddressSanitizer refuses to start unless it is the first.
    prepend(command, "ASAN_OPTIONS", "verify_asan_link_order=0".as_ref());
    Ok(())
}

fn prepend(command: &mut Command, variable: &str, first: &OsStr) {
    let mut list = first.to_owned();
    if let Some(others) = value_for(command, variable).filter(|others| !others.is_empty()) {
        list.extend([":".into(), others]);
    }
    command.env(variable, list);
}

fn value_for(command: &Command, variable: &str) -> Option<OsString> {
    match command.get_envs().find(|(name, _)| *name == variable) {
        Some((_, value)) => value.map(OsStr::to_owned),
        None => env::var_os(variable),
    }
}
