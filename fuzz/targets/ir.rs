//! The rewriter of LLVM IR, and the reader of a module's interface.
#![no_main]

use devrt_retarget::{Interface, Target, Vendor, retarget};

libfuzzer_sys::fuzz_target!(|ir: &str| {
    let _ = Interface::read(ir);
    for (vendor, whole_program) in [(Vendor::Nvidia, false), (Vendor::Amd, true)] {
        let target = Target {
            vendor,
            triple: "gpu",
            data_layout: "e",
            tags: &["nvptx"],
            whole_program,
            apart: false,
            external_prefix: "gpu_",
        };
        let _ = retarget(ir, &target);
    }
});
