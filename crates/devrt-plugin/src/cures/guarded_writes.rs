//! Has the threads of a converted kernel finish reading before thread 0 writes.
//!
//! When OpenMPOpt converts a generic kernel to SPMD, all threads run the sequential code, and each
//! write in it is left to thread 0. The pass puts a barrier after the write, but none before it, so
//! a slower warp may read the new value where the program read the old one.
//!
//! The conversion may happen in the link, where no plugin runs. But each such write starts with a
//! call for the thread's number, and the runtime has a barrier there if a variable asks for it.

use devrt_llvm::{Builder, Linkage, Module, Opcode};

use crate::report;
use crate::shapes::address::uses;
use crate::shapes::kernel::Kernel;
use crate::shapes::runtime::Entry;
use crate::shapes::{region, runtime, target};

const SWITCH: &str = "__devrt_GUARDED_WRITES_WAIT";
const THREAD_NUMBER: &str = "__kmpc_get_hardware_thread_id_in_block";

pub fn cure(module: &Module) {
    spare_critical_sections(module);
    let mut kernels = Kernel::all(module);
    kernels.retain(Kernel::is_generic);
    // A kernel is converted only for regions that the pass sees; without any, one thread runs it.
    let sees_no_region =
        runtime::is_imported(module) && runtime::calls_of(module, &region::STARTS).is_empty();
    if kernels.is_empty() || sees_no_region {
        return;
    }
    let on = module.integer(32).constant(1);
    match module.global(SWITCH) {
        // The runtime's own, which clang has imported.
        Some(switch) => {
            let reads = uses(switch.value())
                .into_iter()
                .filter(|user| user.opcode() == Opcode::Load);
            reads.for_each(|read| read.replace_uses(on));
        }
        // The link takes this before the runtime's.
        None => {
            let switch = module.add_global(SWITCH, runtime::VARIABLES, on);
            switch.set_linkage(Linkage::Weak);
            switch.make_read_only();
            switch.hide();
        }
    }
    for kernel in kernels {
        let what =
            "if this kernel is converted to SPMD, its threads wait before each sequential write";
        report::rewritten(kernel.start.instruction(), "guarded-writes", what);
    }
}

/// Clang makes the same call for `critical`. That may be in a bare kernel, of which the runtime
/// cannot tell that it is not converted.
fn spare_critical_sections(module: &Module) {
    for mask in runtime::calls_of(module, &[Entry::ActiveLanes.name()]) {
        let next = mask.next().and_then(|next| next.as_call());
        if let Some(call) = next.filter(|call| call.callee_name() == THREAD_NUMBER) {
            call.replace_uses(target::thread(&Builder::before(call.instruction())));
            call.remove();
        }
    }
}
