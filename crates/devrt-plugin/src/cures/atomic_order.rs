//! Puts an atomic's memory order into fences, where NVIDIA's back end would lose it.
//!
//! Before LLVM 23, that back end makes a bare `atom` of an update, whatever its order. In LLVM 19,
//! and in any version before sm_70, it also drops a comparison's order, and crashes on an ordered
//! load or store. LLVM 19 crashes on a `fence` too. A relaxed access between `membar`s always works.
//!
//! This comes after the optimiser, so that the fences stay with the thread that makes the access.

use devrt_llvm::{AtomicKind, Builder, Function, Module, OrderedAtomic, llvm_version};

use crate::report;
use crate::shapes::target::{self, Vendor};

/// Sequentially consistent, and of the scope that clang gives an atomic: the whole system.
const FENCE: &str = "llvm.nvvm.membar.sys";

pub fn cure(module: &Module) {
    if Vendor::of(module) != Some(Vendor::Nvidia) {
        return;
    }
    for function in module.functions() {
        let atomics = (function.instructions().into_iter()).filter_map(OrderedAtomic::of);
        (atomics.filter(|atomic| !keeps_order(function, atomic.kind()))).for_each(fence);
    }
}

fn keeps_order(function: Function, kind: AtomicKind) -> bool {
    match kind {
        AtomicKind::Fence => llvm_version() >= 22,
        AtomicKind::Update => llvm_version() >= 23 && has_ordered_accesses(function),
        _ => llvm_version() >= 22 && has_ordered_accesses(function),
    }
}

/// PTX has `.acquire` and `.release` from sm_70 on.
fn has_ordered_accesses(function: Function) -> bool {
    target::compute_capability(function).is_some_and(|sm| sm >= 70)
}

fn fence(atomic: OrderedAtomic) {
    let at = atomic.instruction;
    let what = "the back end cannot keep this memory order, so fences do";
    report::rewritten(at, "atomic-order", what);
    let fence = at.module().declare(FENCE, at.module().void().function(&[]));
    let is_fence = atomic.kind() == AtomicKind::Fence;
    // As in the back end's own code, a sequentially consistent load starts with a fence too.
    if is_fence || atomic.releases() || atomic.is_sequentially_consistent() {
        Builder::before(at).call(fence, &[]);
    }
    if !is_fence && atomic.acquires() {
        Builder::after(at).call(fence, &[]);
    }
    atomic.relax();
}
