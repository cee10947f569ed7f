//! Writes the kernels that run global constructors and destructors on AMD.
//!
//! The back end writes them after it has shared out the LDS, so they get none, and what they store
//! there is lost. It keeps kernels of those names that it finds.

use devrt_llvm::{Module, Place};

use crate::report;
use crate::shapes::target::Vendor;

/// The list, the kernel that the host library looks for, its attribute, and the runtime's body for it.
const KERNELS: [[&str; 4]; 2] = [
    [
        "llvm.global_ctors",
        "amdgcn.device.init",
        "device-init",
        "__devrt_run_constructors",
    ],
    [
        "llvm.global_dtors",
        "amdgcn.device.fini",
        "device-fini",
        "__devrt_run_destructors",
    ],
];

pub fn cure(module: &Module) {
    if Vendor::of(module) != Some(Vendor::Amd) {
        return;
    }
    for [list, name, attribute, body] in KERNELS {
        // The optimiser empties a list whose functions it can run itself.
        let is_listed = (module.global(list)).is_some_and(|list| list.content().size() != 0);
        if !is_listed || module.function(name).is_some() {
            continue;
        }
        let body = module.declare(body, module.void().function(&[]));
        let call = module.add_amd_kernel(name, body);
        let attributes = call.function().attributes(Place::Function);
        attributes.set_text(attribute, "");
        attributes.set_text("amdgpu-flat-work-group-size", "1,1");
        let what = format!("`{name}` is written here, so that it gets shared memory");
        report::rewritten(call.instruction(), "constructor-kernels", &what);
    }
}
