//! Writes the kernels that run global constructors and destructors on AMD.
//!
//! The back end writes them after it has shared out the LDS, so they get none, and what they store
//! there is lost. It keeps kernels of those names that it finds.

use devrt_llvm::{Builder, Call, Comparison, Function, Module, Place, llvm_version};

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
        // The optimiser drops from a list the functions that it can run itself.
        let listed = functions_in(module, list);
        if listed.is_empty() || module.function(name).is_some() {
            continue;
        }
        let body = module.declare(body, module.integer(32).function(&[]));
        let call = module.add_amd_kernel(name, body);
        if llvm_version() < 20 {
            seem_to_call(&listed, call);
        }
        let attributes = call.function().attributes(Place::Function);
        attributes.set_text(attribute, "");
        attributes.set_text("amdgpu-flat-work-group-size", "1,1");
        let what = format!("`{name}` is written here, so that it gets shared memory");
        report::rewritten(call.instruction(), "constructor-kernels", &what);
    }
}

fn functions_in<'m>(module: &'m Module, list: &str) -> Vec<Function<'m>> {
    let entries = module.global(list).and_then(|list| list.initial_value());
    let entries = entries.map_or(Vec::new(), |entries| entries.elements());
    Vec::from_iter((entries.iter()).filter_map(|entry| entry.fields().get(1)?.as_function()))
}

/// Where a function is called through a pointer, LLVM 19 overlooks the LDS of those that it calls.
/// The runtime's body returns 0, which the optimiser cannot tell.
fn seem_to_call<'m>(functions: &[Function<'m>], body: Call<'m>) {
    let (at, zero) = (Builder::after(body.instruction()), body.kind().constant(0));
    let never = at.only_if(at.compare(Comparison::NotEqual, body.value(), zero));
    for &function in functions.iter().filter(|one| one.parameters().is_empty()) {
        (never.call(function, &[]).attributes(Place::Function)).set("noinline", 0);
    }
}
