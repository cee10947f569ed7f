//! Brings into a draft the code that has to be seen there: its regions, and what uses the runtime.

use devrt_llvm::{Call, Function, Module, Place};

use super::conduct::{Conducts, RuntimeUse};
use super::layout::Layout;
use super::{Draft, regions, step};
use crate::inliner::{ALWAYS, inline_marked_calls};
use crate::shapes::region::STARTS;

/// Each round goes one call deeper.
const MOST_ROUNDS: usize = 16;
/// A draft of that many instructions takes in only what clang would have inlined anyway.
const FULL: usize = 10_000;
/// In instructions. A function that is given an address is inlined to see what becomes of that.
const SMALL: usize = 60;
/// In a region, where leaving a call costs no more than starting the runtime.
const MODEST: usize = 500;

pub fn copy_kernels(module: &mut Module, drafts: &[Draft]) {
    for draft in drafts {
        let call = draft.original(module).entry.start_draft(&draft.name());
        call.attributes(Place::Function).set(ALWAYS, 0);
    }
    inline_marked_calls(module);
}

pub fn complete(module: &mut Module, drafts: &mut Vec<Draft>, conducts: &Conducts) {
    for _ in 0..MOST_ROUNDS {
        let mut has_marked = false;
        step(module, drafts, |function, draft| {
            for (call, region) in Layout::of(function)?.calls() {
                if region.is_none() && STARTS.contains(&&*call.callee_name()) {
                    regions::call_directly(call, draft)?;
                }
            }
            let mut size = function.instructions().len();
            for (call, region) in Layout::of(function)?.calls() {
                if let Some(added) = cost_if_wanted(call, region.is_some(), size, conducts) {
                    call.attributes(Place::Function).set(ALWAYS, 0);
                    (size, has_marked) = (size + added, true);
                }
            }
            Ok(())
        });
        if !has_marked {
            return;
        }
        inline_marked_calls(module);
    }
}

fn cost_if_wanted(call: Call, in_region: bool, size: usize, conducts: &Conducts) -> Option<usize> {
    let callee = call
        .callee()
        .filter(|&callee| conducts.can_inline(callee))?;
    (!call.attributes(Place::Function).has("noinline")).then_some(())?;
    let (cost, runtime) = (callee.instructions().len(), conducts.of_call(call).runtime);
    let takes_address = call.arguments().iter().any(|one| one.kind().is_pointer());
    let is_worth_it = match runtime {
        RuntimeUse::None => takes_address && cost <= SMALL,
        RuntimeUse::Removable => !in_region || cost <= MODEST,
        RuntimeUse::Collective | RuntimeUse::Needed => !in_region,
    };
    (is_made_by_clang(callee) || is_worth_it && size + cost <= FULL).then_some(cost)
}

fn is_made_by_clang(function: Function) -> bool {
    let name = function.name();
    ["omp_outlined", "reduction_func", ".omp_"]
        .iter()
        .any(|part| name.contains(part))
        || name.starts_with("__omp_offloading_")
}
