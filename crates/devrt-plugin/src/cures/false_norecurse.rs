//! Withdraws clang's promise that a region's or a task's function never recurses, where it may.
//!
//! AMD's back end trusts that promise, and has such a function save no register for its caller. If
//! the caller is the function itself, the values that it kept across the call are lost.

use devrt_llvm::{Module, Place};

use crate::report;
use crate::shapes::call_graph::{self, Scope};
use crate::shapes::runtime;
use crate::shapes::target::Vendor;

const PROMISE: &str = "norecurse";

pub fn cure(module: &Module) {
    if Vendor::of(module) != Some(Vendor::Amd) {
        return;
    }
    let mut promising = module.functions();
    promising.retain(|&function| {
        let is_the_programs = !function.is_declaration() && !runtime::is_system(function);
        is_the_programs && function.attributes(Place::Function).has(PROMISE)
    });
    let recursive = call_graph::recursive(module, &promising, Scope::Program);
    for function in promising.into_iter().filter(|one| recursive.contains(one)) {
        let what = "this function may recurse, though clang says that it does not";
        report::rewritten(function.blocks()[0].first(), "false-norecurse", what);
        function.attributes(Place::Function).remove(PROMISE);
    }
}
