//! Calls the function that clang outlined from a parallel region.

use core::ffi::c_void;

use crate::debug;
use crate::platform::Platform;

/// A captured variable's address, or its value if that is an integer.
pub type Argument = *mut c_void;

/// What a worker calls: it fetches the published arguments and calls the region's body. The
/// optimiser may put the address of a dummy byte in its place, so only the workers' loop calls it.
pub type Wrapper = extern "C" fn(u16, u32);

pub const MAX_ARGUMENTS: usize = 128;

#[inline(always)]
pub fn check_count<P: Platform>(count: usize) {
    if count > MAX_ARGUMENTS {
        debug::fail::<P>(c"a parallel region uses over 128 outer variables: put some in a struct");
    }
}

/// A region's arguments, on the stack of the thread that starts it.
#[derive(Clone, Copy)]
pub struct Arguments {
    first: *const Argument,
    count: usize,
}

impl Arguments {
    /// # Safety
    /// `count` arguments stay at `first` for as long as the value is used.
    pub unsafe fn new(first: *const Argument, count: usize) -> Self {
        Self { first, count }
    }

    #[inline(always)]
    pub fn count<P: Platform>(self) -> usize {
        check_count::<P>(self.count);
        self.count
    }

    /// `index` is below `count`.
    pub fn get(self, index: usize) -> Argument {
        // SAFETY: `new`'s caller vouched for the array.
        unsafe { *self.first.add(index) }
    }
}

/// A function of two pointers to `i32` and then the arguments. It is not variadic.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Body(extern "C" fn());

impl Body {
    /// Once inlined, the count is a constant and one call is left.
    ///
    /// # Safety
    /// The body takes exactly these arguments.
    #[inline(always)]
    pub unsafe fn call<P: Platform>(self, mut thread_number: u32, arguments: Arguments) {
        let (count, mut bound) = (arguments.count::<P>(), 0);
        let (thread_number, bound) = (&raw mut thread_number, &raw mut bound);

        macro_rules! one_argument {
            ($name:ident) => {
                Argument
            };
        }
        // Calls the body if the arguments read so far are all; otherwise reads one more.
        macro_rules! call_or_read {
            ($index:expr; $($read:ident)*; $($next:ident $($rest:ident)*)?) => {
                if count == $index {
                    type Exact = extern "C" fn(*mut u32, *mut u32 $(, one_argument!($read))*);
                    // SAFETY: the caller vouches that this is the body's type.
                    let body = unsafe { core::mem::transmute::<extern "C" fn(), Exact>(self.0) };
                    return body(thread_number, bound $(, $read)*);
                }
                call_or_read!(@read $index; $($read)*; $($next $($rest)*)?);
            };
            (@read $index:expr; $($read:ident)*; $next:ident $($rest:ident)*) => {
                let $next = arguments.get(const { $index });
                call_or_read!($index + 1; $($read)* $next; $($rest)*);
            };
            (@read $index:expr; $($read:ident)*;) => {};
        }
        call_or_read!(0;;
            a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 a16 a17 a18 a19 a20 a21
            a22 a23 a24 a25 a26 a27 a28 a29 a30 a31 a32 a33 a34 a35 a36 a37 a38 a39 a40 a41
            a42 a43 a44 a45 a46 a47 a48 a49 a50 a51 a52 a53 a54 a55 a56 a57 a58 a59 a60 a61
            a62 a63 a64 a65 a66 a67 a68 a69 a70 a71 a72 a73 a74 a75 a76 a77 a78 a79 a80 a81
            a82 a83 a84 a85 a86 a87 a88 a89 a90 a91 a92 a93 a94 a95 a96 a97 a98 a99 a100
            a101 a102 a103 a104 a105 a106 a107 a108 a109 a110 a111 a112 a113 a114 a115 a116
            a117 a118 a119 a120 a121 a122 a123 a124 a125 a126 a127
        );
    }
}
