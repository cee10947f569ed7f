//! The symbols that compilers and users call. They only convert arguments.
//!
//! LLVM knows many of them by name and exact type, and reasons about calls to them. So the runtime
//! never calls them itself, but for the few in `kernel` and `regions`. `crate::optimiser` says why
//! some are `inline`, `inline(never)` or `weak`.
//!
//! References and function pointers here are what the compiler promises to pass. Most
//! start with a `Location` and a thread number, which serves as a `Hint` or is ignored.

/// Exports functions under their own names. An optional placement for `devrt-retarget` may follow
/// the attributes: `inline` forces inlining even at `-O0`, and `weak` lets a user's function win.
macro_rules! export {
    ($(
        $(#[$attribute:meta])* $($placement:literal)?
        fn $name:ident($($parameter:tt: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$attribute])*
        $(#[unsafe(link_section = $placement)])?
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($parameter: $type),*) $(-> $result)? $body
    )*};
}

mod api;
mod constructors;
mod flat;
mod kernel;
mod libc;
mod loops;
mod memory;
mod ompx;
mod output;
mod plugin;
mod reductions;
mod regions;
mod sync;
mod tasks;
mod turns;
mod versions;

use core::ffi::c_char;

use crate::environment::Location;
use crate::gpu::Gpu;
use crate::role::Role;

type At = Option<&'static Location>;

#[inline(always)]
fn role() -> Role {
    Role::current::<Gpu>()
}

/// # Safety
/// Unless `count` is not positive, there are that many items at `first`.
unsafe fn slice<'a, T>(first: *const T, count: i32) -> &'a [T] {
    if count <= 0 {
        &[]
    } else {
        // SAFETY: the contract is the caller's.
        unsafe { core::slice::from_raw_parts(first, count as usize) }
    }
}

/// A pointer that is null or to a C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    /// `CStr::from_ptr` would call the host's `strlen`.
    fn bytes<'a>(self) -> &'a [u8] {
        let mut length = 0;
        // SAFETY: no byte behind the NUL is read.
        while !self.0.is_null() && unsafe { self.0.add(length).read_volatile() } != 0 {
            length += 1;
        }
        // SAFETY: those bytes were just read.
        unsafe { slice(self.0.cast(), length as i32) }
    }
}
