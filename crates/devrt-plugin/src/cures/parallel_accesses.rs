//! Withdraws clang's promise that no iteration of a loop touches what another has written.
//!
//! Clang makes it for chunked `distribute` loops and for dynamic ones, though the iterations of one
//! thread do share its private arrays. LLVM then vectorises the loop without looking, which it finds
//! worth while for AMD. A `simd` loop loses the promise too, and is vectorised where that is seen
//! to be safe.

use devrt_llvm::Module;

const PROMISE: &str = "llvm.access.group";

pub fn cure(module: &Module) {
    let instructions = (module.functions().into_iter()).flat_map(|one| one.instructions());
    for access in instructions.filter(|one| one.has_tag(PROMISE)) {
        access.untag(PROMISE);
    }
}
