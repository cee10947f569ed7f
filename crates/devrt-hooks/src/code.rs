//! Names a host instruction in a way that outlasts the process.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::{env, path, ptr};

use devrt_finding::HostCode;

const RTLD_DL_LINKMAP: c_int = 2;

/// The start of the loader's `link_map`.
#[repr(C)]
struct LoadedFile {
    bias: u64,
    /// Empty for the executable.
    name: *const c_char,
}

/// It takes the loader's lock, so it is not for signal handlers.
pub fn host_code(address: u64) -> Option<HostCode> {
    // SAFETY: `Dl_info` is plain pointers.
    let mut symbol = unsafe { std::mem::zeroed() };
    let mut file = ptr::null_mut::<c_void>();
    // SAFETY: the address is only looked up, and both results are writable.
    if unsafe { libc::dladdr1(address as _, &mut symbol, &mut file, RTLD_DL_LINKMAP) } == 0 {
        return None;
    }
    // SAFETY: the loader has just named this record.
    let file = unsafe { file.cast::<LoadedFile>().as_ref() }?;
    // SAFETY: the name in such a record is a C string.
    let path = match unsafe { CStr::from_ptr(file.name) }.to_bytes() {
        b"" => env::current_exe(),
        name => path::absolute(OsStr::from_bytes(name)),
    };
    Some(HostCode {
        file: path.ok()?,
        address: address.wrapping_sub(file.bias),
    })
}
