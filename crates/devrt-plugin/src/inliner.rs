//! Inlines chosen calls, at any optimisation level.

use devrt_llvm::{Module, Place};

/// The attribute that marks a call.
pub const ALWAYS: &str = "alwaysinline";

/// LLVM's pass would also inline the functions that ask for it, everywhere, the runtime included.
pub fn inline_marked_calls(module: &mut Module) {
    let mut asking = module.functions();
    asking.retain(|function| function.attributes(Place::Function).has(ALWAYS));
    for function in &asking {
        function.attributes(Place::Function).remove(ALWAYS);
    }
    let asking = Vec::from_iter(asking.into_iter().map(|function| function.name()));
    module.run_passes(c"always-inline");
    for function in asking.iter().filter_map(|name| module.function(name)) {
        function.attributes(Place::Function).set(ALWAYS, 0);
    }
}
