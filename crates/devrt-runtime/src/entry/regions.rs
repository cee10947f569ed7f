//! The way from a call that starts a parallel region to its body, shaped for link-time optimisation.
//!
//! That turns the call of the body into direct calls of all the program's bodies. Where one of them
//! starts a region itself, the runtime then lies on a cycle of calls, and two things go wrong:
//!
//! - The optimiser trusts clang's word that no body recurses, concludes the same of the entry point,
//!   and drops writes to shared locals. So the entry point seems to call itself.
//! - The body is inlined into the entry point, which can then not be inlined into any kernel. With
//!   `run` in between, the entry point is inlined into the body first. That holds for one such body.
//!
//! `run` stays a function until then because it too seems to call itself. Both calls go just before
//! the optimiser inlines.

use super::kernel::{__kmpc_barrier_simple_spmd, __kmpc_is_spmd_exec_mode};
use crate::gpu::{Gpu, gpu_disguise};
use crate::hint::Hint;
use crate::outlined::{Argument, Arguments, Body, Function, Wrapper};
use crate::parallel::Region;
use crate::platform::Platform;

#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "they are the entry points'")]
pub fn start(
    hint: Hint,
    condition: i32,
    requested: i32,
    bind: i32,
    function: Function,
    wrapper: Option<Wrapper>,
    arguments: *const Argument,
    count: usize,
    strict: i32,
) {
    // SAFETY: the compiler passes the body's arguments and their number.
    let arguments = unsafe { Arguments::new(arguments, count) };
    let wrapper = wrapper.filter(|_| __kmpc_is_spmd_exec_mode() == 0);
    let (enabled, strict) = (condition != 0, strict != 0);
    run(
        hint, function, bind, wrapper, arguments, enabled, requested, strict,
    );
}

#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "a struct would hide them")]
fn run(
    hint: Hint,
    function: Function,
    bind: i32,
    wrapper: Option<Wrapper>,
    arguments: Arguments,
    enabled: bool,
    requested: i32,
    strict: bool,
) {
    if seems_to_recurse(bind) {
        run(
            hint, function, bind, wrapper, arguments, enabled, requested, strict,
        );
        Gpu::trap();
    }
    // Every policy is a small number, but the disguise lasts until the optimiser has seen that.
    let disguised = gpu_disguise(function, ((bind + 1) >> 8) as u64);
    // Link-time optimisation inlines only once, and needs the pass's direct calls for that.
    let usual = if Gpu::sees_whole_program() {
        function
    } else {
        disguised
    };
    let region = Region {
        body: Body { usual, disguised },
        wrapper,
        arguments,
        enabled,
        requested,
        strict,
    };
    // SAFETY: the compiler passes a body that takes the arguments.
    unsafe { region.run::<Gpu>(hint.role::<Gpu>(), || __kmpc_barrier_simple_spmd(None, 0)) };
}

/// False for every policy, from -1 up. The OpenMPOpt pass cannot tell, and the next passes can.
/// The call that this guards must be followed by a trap, or it would become a loop.
#[inline(always)]
pub fn seems_to_recurse(bind: i32) -> bool {
    Gpu::sees_whole_program() && Gpu::thread_id() * (bind + 3) as u32 == 1
}
