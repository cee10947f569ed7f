//! The entry points that are there to print.
//!
//! On NVIDIA they are part of the runtime, and print through the driver. On AMD they make up a
//! module of their own, tagged `output`, so that only a program that calls one has the mailboxes.

use core::ffi::c_char;

use super::{At, Text, api, role};
use crate::affinity;
use crate::gpu::{Gpu, gpu_leave_message};
use crate::platform::Platform;
use crate::printing::{self, Layout, Message};

/// As `export!`, for the runtime on NVIDIA and for the module `output` on AMD.
macro_rules! export_twice {
    ($(
        $(#[$attribute:meta])* $($placement:literal)?
        fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$attribute])*
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($name), "$nvptx"))]
            $(#[unsafe(link_section = $placement)])?
            extern "C" fn nvidia($($parameter: $type),*) $(-> $result)? $body

            #[unsafe(export_name = concat!(stringify!($name), "$output"))]
            #[unsafe(link_section = concat!("apart" $(, ",", $placement)?))]
            extern "C" fn amd($($parameter: $type),*) $(-> $result)? $body
        };
    )*};
}

const FATAL: u32 = 2;

export_twice! {
    "weak" fn __assert_fail(expression: Text, file: Text, line: u32, function: Text) -> ! {
        print_assertion(expression, file, line, function);
        Gpu::trap()
    }

    /// Where lanes take turns, the plugin calls this instead, and has `turns` stop the kernel.
    fn __devrt_print_assertion(expression: Text, file: Text, line: u32, function: Text) {
        print_assertion(expression, file, line, function);
    }

    fn __kmpc_error(at: At, severity: u32, message: Text) {
        if !role().is_redundant() || Gpu::thread_id() == 0 {
            print_error(at, severity, message);
        }
        if severity == FATAL {
            if role().is_redundant() {
                Gpu::block_barrier();
            }
            Gpu::trap();
        }
    }

    fn omp_display_affinity(format: Text) { display_affinity(format) }

    /// `omp.h` renames it so for C and C++.
    fn ompc_display_affinity(format: Text) { display_affinity(format) }

    /// What `printf` becomes, up to LLVM 19.
    fn __llvm_omp_vprintf(format: *const c_char, arguments: *const u64, _size: u32) -> i32 {
        if Gpu::is_amd() {
            return print(format, arguments, Layout::Aligned);
        }
        // SAFETY: the arguments are those of the user's `printf`.
        unsafe { Gpu::print(format, arguments) }
    }
}

#[inline(always)]
fn print_assertion(expression: Text, file: Text, line: u32, function: Text) {
    let arguments = [
        file.0 as u64,
        line.into(),
        function.0 as u64,
        expression.0 as u64,
    ];
    let format = c"%s:%llu: %s: Assertion `%s` failed.\n";
    // SAFETY: the arguments are as the format says.
    unsafe { Gpu::print(format.as_ptr(), arguments.as_ptr()) };
}

fn print_error(at: At, severity: u32, message: Text) {
    let kind = if severity == FATAL {
        c"error"
    } else {
        c"warning"
    };
    let message = if message.0.is_null() {
        c"an error directive was reached".as_ptr()
    } else {
        message.0
    };
    let place = at.map_or(c"".as_ptr(), |location| location.text);
    let arguments = [kind.as_ptr() as u64, message as u64, place as u64];
    // SAFETY: three C strings, as the format says.
    unsafe { Gpu::print(c"OpenMP %s: %s (at %s)\n".as_ptr(), arguments.as_ptr()) };
}

fn display_affinity(format: Text) {
    let mut line = [0; affinity::MAX_FORMAT + 1];
    api::capture(line.as_mut_ptr(), line.len(), format);
    // SAFETY: one C string, as the format says.
    unsafe { Gpu::print(c"%s\n".as_ptr(), &(line.as_ptr() as u64)) };
}

fn print(format: *const c_char, arguments: *const u64, layout: Layout) -> i32 {
    // SAFETY: these are the arguments of a `printf`.
    let message = unsafe { Message::new(format.cast(), arguments.cast(), layout) };
    printing::print::<Gpu>(message, false).unwrap_or(-1)
}

#[unsafe(export_name = "vprintf$output")]
#[unsafe(link_section = "apart,weak")]
extern "C" fn vprintf(format: *const c_char, arguments: *const u64) -> i32 {
    print(format, arguments, Layout::Packed)
}

/// On AMD the runtime's own messages come here, with 64-bit arguments. This definition leaves one
/// where only the emulator finds it, and gives way to the next in a program that prints anyway.
#[unsafe(export_name = "__devrt_report$quiet")]
#[unsafe(link_section = "weak")]
extern "C" fn report_quietly(format: *const c_char, arguments: *const u64) {
    gpu_leave_message(format, arguments);
}

#[unsafe(export_name = "__devrt_report$output")]
#[unsafe(link_section = "apart")]
extern "C" fn report(format: *const c_char, arguments: *const u64) {
    // SAFETY: the runtime passes the arguments that its format takes.
    let message = unsafe { Message::new(format.cast(), arguments.cast(), Layout::Aligned) };
    if printing::print::<Gpu>(message, true).is_none() {
        gpu_leave_message(format, arguments);
    }
}
