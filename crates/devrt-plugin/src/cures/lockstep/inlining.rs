//! Brings the calls that wait, and those that end a wait, into one function with their callers.

use std::collections::HashSet;

use devrt_llvm::{Function, Linkage, Module, Place};

use super::calls::Effects;
use crate::inliner::{ALWAYS, inline_marked_calls};
use crate::shapes::call_graph::{self, Scope};
use crate::shapes::kernel::{self, Kernel};
use crate::shapes::runtime;

/// Each round goes one caller up.
const MOST_ROUNDS: usize = 16;
/// A function of that many instructions takes in no more.
const FULL: usize = 50_000;

/// The functions that several lanes of a warp may run.
pub fn candidates(module: &Module) -> Vec<Function<'_>> {
    let sequential = sequential_functions(module);
    let mut functions = module.functions();
    functions.retain(|&function| {
        let is_used = function.linkage() != Linkage::Local || !function.users().is_empty();
        is_used && !runtime::is_system(function) && !sequential.contains(&function)
    });
    functions
}

fn sequential_functions(module: &Module) -> HashSet<Function<'_>> {
    let kernels = Kernel::all(module);
    HashSet::from_iter(kernels.iter().flat_map(Kernel::sequential_functions))
}

/// Returns the names of the functions that were inlined anywhere.
pub fn join_callers(module: &mut Module) -> HashSet<String> {
    let mut inlined = HashSet::new();
    for _ in 0..MOST_ROUNDS {
        let marked = mark_calls(module);
        if marked.is_empty() {
            break;
        }
        inlined.extend(marked);
        inline_marked_calls(module);
    }
    inlined
}

fn mark_calls(module: &Module) -> Vec<String> {
    let (effects, callers) = (Effects::new(module), candidates(module));
    let mut callees = callers.clone();
    callees.retain(|&callee| callee.is_final() && effects.takes_part(callee));
    let recursive = call_graph::recursive(module, &callees, Scope::File);
    let mut marked = Vec::new();
    for callee in callees.into_iter().filter(|one| !recursive.contains(one)) {
        for call in callee.call_sites() {
            let (caller, attributes) = (call.function(), call.attributes(Place::Function));
            // A call that is marked already is one that LLVM could not inline.
            let is_new = callers.contains(&caller) && !attributes.has(ALWAYS);
            if is_new && caller.instructions().len() < FULL {
                attributes.remove("noinline");
                attributes.set(ALWAYS, 0);
                marked.push(callee.name());
            }
        }
    }
    marked
}

/// Whether several lanes may still call the function from code of the program. One that is exported
/// and was inlined here is taken to have no other callers.
pub fn has_distant_caller(function: Function, was_inlined: bool) -> bool {
    let (users, sequential) = (function.users(), sequential_functions(function.module()));
    let is_distant = |user: &devrt_llvm::Value| match user.as_call() {
        Some(call) if call.callee() == Some(function) => !sequential.contains(&call.function()),
        Some(call) => !call.callee().is_some_and(runtime::is_system),
        None => true,
    };
    let is_for_other_files =
        function.linkage() != Linkage::Local && !was_inlined && users.is_empty();
    !kernel::is_entry(function) && (is_for_other_files || users.iter().any(is_distant))
}
