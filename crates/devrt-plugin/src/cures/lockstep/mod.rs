//! Lets the lanes of a warp wait for each other, on AMD and before sm_70.
//!
//! There the lanes share one program counter. One that spins in `omp_set_lock` keeps the holder
//! from ever reaching `omp_unset_lock`, and likewise in `ordered`, in a doacross loop and for a
//! detached task. So a function with such a call becomes a loop in which lanes take turns: the
//! runtime's `turns` module has the method.
//!
//! Lanes can take turns only within one function, so those that take part are inlined first.

mod calls;
mod inlining;
mod rounds;

use devrt_llvm::{Function, Instruction, Module, Opcode};

use self::calls::{Effect, Effects};
use crate::report;
use crate::shapes::target;

pub fn cure(module: &mut Module) {
    if !target::runs_in_lockstep(module) || !calls::may_wait(module) {
        return;
    }
    let were_called = inlining::join_callers(module);
    let mut effects = Effects::new(module);
    for function in inlining::candidates(module) {
        if !effects.needs_turns(function) {
            continue;
        }
        warn_of_kept_lock(
            function,
            were_called.contains(&function.name()),
            &mut effects,
        );
        match function.instructions().into_iter().find(is_obstacle) {
            Some(obstacle) => report::warning(
                obstacle,
                "the lanes of a warp cannot wait for each other on this GPU in a function that sizes its stack at run time",
                "give the array a constant size",
            ),
            None => rounds::rewrite(function, &mut effects),
        }
    }
}

/// A warp has one stack pointer, which lanes in different places would each move.
fn is_obstacle(instruction: &Instruction) -> bool {
    let is_in_entry = || instruction.block() == instruction.function().blocks()[0];
    instruction.opcode() == Opcode::Alloca
        && !(instruction.operand(0).is_constant() && is_in_entry())
}

/// Lanes leave a function together, so none can return with a lock that another waits for.
fn warn_of_kept_lock<'m>(function: Function<'m>, was_called: bool, effects: &mut Effects<'m>) {
    let calls = function.calls();
    let may_release = |&call: &_| matches!(effects.of(call), Effect::Release | Effect::Unknown);
    if calls.iter().any(may_release) || !inlining::has_distant_caller(function, was_called) {
        return;
    }
    let sets_lock = |&call: &_| matches!(effects.of(call), Effect::Wait(ask) if ask.takes_lock());
    if let Some(call) = calls.into_iter().find(sets_lock) {
        report::warning(
            call.instruction(),
            "this function returns with a lock set, to a caller that it cannot be inlined into; on this GPU the kernel stops if two lanes of a warp contend for that lock",
            "define the function in its caller's file and call it directly, or use `critical`",
        );
    }
}
