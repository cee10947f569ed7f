//! The exported `hsa_*` functions, with the prototypes of AMD's `hsa.h` and `hsa_ext_amd.h`. They
//! only convert arguments and results. Trailing parameters that mean nothing here are left out,
//! which C's calling convention allows.
//!
//! # Safety
//! The caller keeps the API's contract: a pointer is null or valid for what it describes.

mod executable;
mod memory;
mod queue;
mod signal;
mod system;

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::info::Info;
use crate::runtime::Runtime;
use crate::status::{Error, Result, Status, status};

/// Where a result goes. C callers pass uninitialised variables, and sometimes null.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Is called with each handle and the caller's own pointer.
type Visitor = Option<extern "C" fn(u64, *mut c_void) -> Status>;

fn with_runtime(call: impl FnOnce(&'static Runtime) -> Result) -> Status {
    status(Runtime::get().and_then(call))
}

/// Stores a result, making it only if there is a place for it.
fn put<T>(out: Out<T>, make: impl FnOnce(&'static Runtime) -> Result<T>) -> Status {
    with_runtime(|runtime| {
        out.ok_or(Error::InvalidArgument)?.write(make(runtime)?);
        Ok(())
    })
}

/// Stores an attribute. `None` is one that is unknown.
///
/// # Safety
/// `out` is null or has room for the attribute's type.
unsafe fn answer(out: *mut u8, ask: impl FnOnce(&Runtime) -> Result<Option<Info>>) -> Status {
    with_runtime(|runtime| {
        let known = ask(runtime)?.filter(|_| !out.is_null());
        let Info(bytes) = known.ok_or(Error::InvalidArgument)?;
        // SAFETY: null was refused above and the caller vouches for the rest.
        unsafe { out.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    })
}

/// Stops at the first status that is not zero, and gives that.
fn visit_each<Handles: IntoIterator<Item = u64>>(
    visit: Option<impl Fn(u64) -> Status>,
    list: impl FnOnce(&Runtime) -> Result<Handles>,
) -> Status {
    match (Runtime::get().and_then(list), visit) {
        (Ok(all), Some(visit)) => (all.into_iter().map(visit).find(|&it| it != 0)).unwrap_or(0),
        (Ok(_), None) => status(Err(Error::InvalidArgument)),
        (Err(error), _) => status(Err(error)),
    }
}

fn with_data(visit: Visitor, data: *mut c_void) -> Option<impl Fn(u64) -> Status> {
    visit.map(|visit| move |handle| visit(handle, data))
}

/// # Safety
/// `start` is null or readable for `count` elements throughout `'a`.
unsafe fn elements<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    match (count, start.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(Error::InvalidArgument),
        // SAFETY: null was refused above and the caller vouches for the rest.
        (_, false) => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}
