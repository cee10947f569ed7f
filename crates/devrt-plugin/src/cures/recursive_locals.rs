//! Keeps a local of a recursive function from becoming one variable for all its calls.
//!
//! OpenMPOpt turns `__kmpc_alloc_shared` into a static variable if only one thread runs it, and does
//! not ask whether that thread comes back before it frees it. But it wants the size as a literal.
//! So the size is loaded from a variable instead. The pass still sees the number when it moves a
//! local to the stack, which is sound, and later passes fold the load.

use devrt_llvm::{Builder, Call, Linkage, Module, Place};

use crate::report;
use crate::shapes::call_graph::{self, Scope};
use crate::shapes::runtime::{self, ALLOCATE_LOCAL, FREE_LOCAL};
use crate::shapes::target::{self, Vendor};

pub fn cure(module: &Module, scope: Scope) {
    let size_of = |call: &Call| call.arguments().first()?.as_integer();
    let mut allocations = runtime::calls_of(module, &[ALLOCATE_LOCAL]);
    allocations.retain(|call| size_of(call).is_some());
    let owners = Vec::from_iter(allocations.iter().map(|call| call.function()));
    let recursive = call_graph::recursive(module, &owners, scope);
    for call in allocations
        .into_iter()
        .filter(|call| recursive.contains(&call.function()))
    {
        let size = call.operand(0);
        let name = format!(
            "__devrt_local_of_{}_bytes",
            size_of(&call).unwrap_or_default()
        );
        let variable = match scope {
            // Were it constant, the passes before OpenMPOpt would fold it.
            Scope::File => {
                let variable =
                    module.add_global(&format!("{name}_here"), target::global_memory(module), size);
                variable.set_linkage(Linkage::Local);
                variable
            }
            Scope::Program => module.global(&name).unwrap_or_else(|| {
                let variable = module.add_global(&name, target::global_memory(module), size);
                variable.set_linkage(Linkage::Weak);
                variable.make_read_only();
                variable.hide();
                variable
            }),
        };
        call.set_operand(
            0,
            Builder::before(call.instruction()).load(size.kind(), variable.value()),
        );
        if scope == Scope::Program {
            // The link runs OpenMPOpt once more after inlining, when the load has been folded.
            call.attributes(Place::Function).set("alwaysinline", 0);
            if Vendor::of(module) == Some(Vendor::Amd) {
                keep_off_the_stack(call);
            }
        }
        let what = format!(
            "each call of `{}` keeps its own copy of a local",
            call.function().name()
        );
        report::rewritten(call.instruction(), "recursive-locals", &what);
    }
}

/// The link's pass may move such a local to the stack in the middle of its function, and for gfx90a
/// the back end then gets its address wrong. The pass takes this call, which costs nothing, for an
/// escape.
fn keep_off_the_stack(allocation: Call) {
    let (module, local) = (allocation.module(), allocation.value());
    let signature = module.pointer().function(&[module.pointer()]);
    let launder = module.declare("llvm.launder.invariant.group.p0", signature);
    let users = local
        .users()
        .into_iter()
        .filter_map(|user| user.as_instruction());
    let same = Builder::after(allocation.instruction()).call(launder, &[local]);
    for user in users {
        if (user.as_call()).is_none_or(|call| call.callee_name() != FREE_LOCAL) {
            user.replace_operand(local, same.value());
        }
    }
}
