//! The symbols that programs call, by the header that declares them.
//!
//! They trust their arguments as far as the C standard lets them. "C's contract", in a remark on
//! safety, is what it demands of the function's caller.

/// Exports functions weakly, under their own names.
macro_rules! export {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident($($parameter:tt: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$attribute])*
        #[unsafe(link_section = "weak")]
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $type),*) $(-> $result)? {
            crate::gpu::forbid_spmd_conversion();
            $body
        }
    )*};
}

mod complex;
mod failures;
mod fortify;
mod integers;
mod memory;
mod string;
