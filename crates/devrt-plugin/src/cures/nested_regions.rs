//! Calls the body of a region directly where it can only be nested, and so has a team of one.
//!
//! With LTO, OpenMPOpt turns the runtime's call of a body into direct calls of all the program's
//! bodies. Those that start a region themselves then lie on a cycle with the runtime. Inlining
//! round that cycle can take many minutes, and leaves the runtime a call in every kernel.
//!
//! Invariant: this runs after the file has been optimised. Were a body inlined while the runtime is
//! absent, OpenMPOpt would merge its calls of `omp_get_level` and the like with those round it.

use std::collections::HashSet;

use devrt_llvm::{Builder, Call, Comparison, Function, Module, Place};

use crate::report;
use crate::shapes::region::{self, Start, runs_nested};
use crate::shapes::runtime::{self, Entry};

/// What the runtime needs to keep while the region runs.
const SAVED_BYTES: u64 = 32;
/// The instructions that a file's nested bodies may have between them, and still be inlined. Clang
/// forces every body inline, and a generic kernel has two copies of each outermost one. The time
/// that OpenMPOpt then takes grows much faster than the kernel.
const MOST_INLINED: usize = 300;
/// About what the runtime's calls for one loop grow to.
const DYNAMIC_LOOP: usize = 500;

pub fn cure(module: &Module) {
    let mut starts = runtime::calls_of(module, &region::STARTS);
    // Decided before any body gains a caller.
    starts.retain(|start| runs_nested(start.function()));
    let calls = Vec::from_iter(starts.into_iter().filter_map(call_directly));
    let bodies = HashSet::<Function>::from_iter(calls.iter().filter_map(|call| call.callee()));
    if bodies.into_iter().map(linked_size).sum::<usize>() > MOST_INLINED {
        for call in calls {
            call.attributes(Place::Function).set("noinline", 0);
        }
    }
}

/// In instructions, once the link has inlined the runtime.
fn linked_size(body: Function) -> usize {
    let starts_loop = |call: &Call| call.callee_name().starts_with("__kmpc_dispatch_init_");
    body.instructions().len() + DYNAMIC_LOOP * body.calls().into_iter().filter(starts_loop).count()
}

fn call_directly(call: Call) -> Option<Call> {
    let start = Start::of(call)?;
    let what = "a nested region is called directly";
    report::rewritten(call.instruction(), "nested-regions", what);
    let (module, at) = (call.module(), Builder::before(call.instruction()));
    let (word, saved) = (
        module.integer(32),
        at.aligned_local(module.bytes(SAVED_BYTES), 8),
    );
    let is_enabled = at.compare(Comparison::NotEqual, start.condition, word.constant(0));
    let requested = at.select(is_enabled, start.requested, word.constant(1));
    let inner = Entry::EnterNestedRegion.call(&at, &[saved, start.hint, requested]);
    let direct = start.call_body(inner, &at);
    Entry::LeaveNestedRegion.call(&at, &[saved]);
    call.remove();
    Some(direct)
}
