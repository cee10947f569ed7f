//! The readers of LLVM bitcode, and the editor of its attributes.
#![no_main]

use devrt_bitcode::{Replacement, defined_symbols, header, replace_attributes};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    header(file);
    defined_symbols(file);
    let another_cpu = Replacement {
        key: "target-cpu",
        from: "sm_80".into(),
        to: "sm_100a".into(),
    };
    replace_attributes(file, &[another_cpu]);
});
