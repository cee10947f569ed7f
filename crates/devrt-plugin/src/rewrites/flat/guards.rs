//! Leaves the effects of a generic kernel's sequential code to the leader.
//!
//! With them goes whatever only they need. A result that all threads need goes through shared
//! memory. `barriers` orders all this afterwards.

use std::collections::HashSet;

use devrt_llvm::{Block, Builder, Function, Instruction, Opcode, Value};

use super::conduct::Conducts;
use super::effects::touches;
use super::layout::{Layout, is_leader};
use super::{Draft, Obstacle, locals};
use crate::shapes::runtime::Entry;
use crate::shapes::target::Vendor;

pub fn leave_effects_to_leader(
    function: Function,
    draft: &mut Draft,
    conducts: &Conducts,
) -> Result<(), Obstacle> {
    let contested = written_by_teams(function, conducts);
    for block in Layout::of(function)?.replicated_blocks() {
        let leaders = for_leader(block, &contested, conducts);
        let mut run = Vec::new();
        for instruction in block.instructions() {
            if leaders.contains(&instruction) {
                run.push(instruction);
            } else if !run.is_empty() && !may_overtake(instruction, &run) {
                guard(&std::mem::take(&mut run), instruction, &leaders, draft)?;
            }
        }
        stop_before_unreachable(block);
    }
    Ok(())
}

/// The objects that another team may write at any moment. A program that reads one without `atomic`
/// has a race, often a harmless one. It would not be if each warp saw another value.
fn written_by_teams<'m>(function: Function<'m>, conducts: &Conducts) -> HashSet<Value<'m>> {
    let all = (function.instructions().into_iter()).flat_map(|one| touches(one, conducts));
    let written = all
        .filter(|touch| touch.writes)
        .filter_map(|touch| touch.object);
    written.filter(|&at| !locals::is_per_team(at)).collect()
}

fn for_leader<'m>(
    block: Block<'m>,
    contested: &HashSet<Value<'m>>,
    conducts: &Conducts,
) -> HashSet<Instruction<'m>> {
    let (mut leaders, mut written) = (HashSet::new(), HashSet::new());
    for instruction in block.instructions().into_iter().rev() {
        let touches = touches(instruction, conducts);
        let acts = touches.iter().any(|touch| touch.writes);
        let is_movable = match instruction.opcode() {
            Opcode::Phi | Opcode::Alloca | Opcode::Call | Opcode::Store => false,
            _ => !instruction.users().is_empty(),
        };
        let is_leaders =
            |user: Value<'m>| user.as_instruction().is_some_and(|u| leaders.contains(&u));
        // If all threads read it, the leader would have to wait for them before it writes.
        let is_written = |object| written.contains(&object) || contested.contains(&object);
        let is_overwritten = instruction.opcode() == Opcode::Load
            && (touches.iter()).any(|touch| touch.object.is_some_and(is_written));
        if acts || is_overwritten || is_movable && instruction.users().into_iter().all(is_leaders) {
            leaders.insert(instruction);
        }
        written.extend(touches.iter().filter(|t| t.writes).filter_map(|t| t.object));
    }
    leaders
}

/// Whether all threads may run it before the leader has run the instructions that precede it.
fn may_overtake<'m>(instruction: Instruction<'m>, run: &[Instruction<'m>]) -> bool {
    let is_from_run = |operand: &Value<'m>| run.iter().any(|one| one.value() == *operand);
    let touches_memory = matches!(
        instruction.opcode(),
        Opcode::Load | Opcode::Store | Opcode::Call
    );
    instruction.next().is_some()
        && !touches_memory
        && !instruction.operands().iter().any(is_from_run)
}

fn guard<'m>(
    run: &[Instruction<'m>],
    next: Instruction<'m>,
    leaders: &HashSet<Instruction<'m>>,
    draft: &mut Draft,
) -> Result<(), Obstacle> {
    let after = Builder::before(next);
    let inside = after.only_if(is_leader(&after));
    run.iter().for_each(|one| one.move_before(inside.next()));
    for &result in run {
        let mut users =
            Vec::from_iter(result.users().into_iter().filter_map(Value::as_instruction));
        users.retain(|user| user.block() != result.block());
        if users.is_empty() {
            continue;
        }
        let kind = result.kind();
        let slot = match users.iter().all(|user| leaders.contains(user)) {
            true => after.local(kind),
            false => locals::per_team(kind.size(), kind.alignment(), draft, &after)?,
        };
        inside.store(result.value(), slot);
        let copy = after.load(kind, slot);
        (users.into_iter()).for_each(|user| user.replace_operand(result.value(), copy));
    }
    Ok(())
}

/// After a failed assertion, say. The others would get there while the leader is still reporting.
fn stop_before_unreachable(block: Block) {
    let end = block.terminator();
    if end.opcode() != Opcode::Unreachable {
        return;
    }
    let at = Builder::before(end);
    let module = at.module();
    let trap = module.declare("llvm.trap", module.void().function(&[]));
    if Vendor::of(module) == Some(Vendor::Amd) {
        // A barrier would not hold them: the leader's wave counts as there once any lane is.
        at.only_if(is_leader(&at)).call(trap, &[]);
        Builder::return_from(end.block(), None);
    } else {
        Entry::DivergentBarrier.call(&at, &[module.integer(32).constant(0)]);
        at.call(trap, &[]);
    }
}
