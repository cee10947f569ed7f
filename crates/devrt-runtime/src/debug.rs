//! Fatal errors, and the assertions and tracing of a `--debug` build.

use core::ffi::CStr;

use crate::environment;
use crate::platform::Platform;

/// The bits of `LIBOMPTARGET_DEVICE_RTL_DEBUG`.
#[derive(Clone, Copy)]
pub enum Kind {
    Assertions = 1,
    Tracing = 2,
    CommonIssues = 4,
    Allocations = 8,
}

fn enabled<P: Platform>(kind: Kind) -> bool {
    P::is_debug() && environment::device().debug_kind & kind as u32 != 0
}

/// Stops the kernel, in every build.
#[cold]
#[inline(never)]
pub fn fail<P: Platform>(message: &CStr) -> ! {
    let arguments = [
        message.as_ptr() as u64,
        P::block_id().into(),
        P::thread_id().into(),
    ];
    // SAFETY: a C string and two 64-bit integers, as the format says.
    unsafe {
        P::print(
            c"devrt: %s (team %llu, thread %llu)\n".as_ptr(),
            arguments.as_ptr(),
        )
    };
    P::trap()
}

pub fn check<P: Platform>(holds: impl FnOnce() -> bool, message: &CStr) {
    if enabled::<P>(Kind::Assertions) && !holds() {
        fail::<P>(message);
    }
}

/// Prints a line that names the thread, an event and the one number that matters to it.
pub fn report<P: Platform>(kind: Kind, event: &CStr, number: u64) {
    if enabled::<P>(kind) {
        print_event::<P>(event, number);
    }
}

pub fn trace<P: Platform>(event: &CStr, number: impl Into<u64>) {
    report::<P>(Kind::Tracing, event, number.into());
}

#[inline(never)]
fn print_event<P: Platform>(event: &CStr, number: u64) {
    let format = c"devrt: team %llu, thread %llu: %s %llu\n";
    let arguments = [
        P::block_id().into(),
        P::thread_id().into(),
        event.as_ptr() as u64,
        number,
    ];
    // SAFETY: the arguments are as the format says.
    unsafe { P::print(format.as_ptr(), arguments.as_ptr()) };
}
