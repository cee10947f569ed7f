//! Gives a small flat kernel a second version, for blocks of the size that it declares.
//!
//! Nearly every launch has that size. With it known, the threads of a team step through their loops
//! by a constant: short loops vanish, and long ones can be unrolled. The other version runs on any
//! block. A fused loop gains nothing, since its stride depends on the grid.

use devrt_llvm::{Builder, Comparison, Instruction, Module, Opcode, Place, Unrolling};

use super::Draft;
use crate::inliner::{ALWAYS, inline_marked_calls};
use crate::report;
use crate::rewrites::single_loop::IN_TURNS;
use crate::shapes::kernel::DRAFT;
use crate::shapes::target;

/// In instructions. More would cost compile time, and gain in proportion less.
const LARGEST: usize = 1000;

/// A loop of no more instructions than this spends much of its time on its counters.
const SHORT_BODY: usize = 20;

pub fn is_worth_it(draft: &Draft, module: &Module) -> bool {
    let instructions = draft.function(module).instructions();
    // The largest size also stands for one that is not known.
    (!draft.is_fused && !draft.is_open && draft.most_threads < target::LARGEST_BLOCK)
        && instructions.len() <= LARGEST
        && instructions.iter().any(|one| one.has_tag(IN_TURNS))
}

/// Replaces each draft's code by a choice between two copies of it.
pub fn add_version(module: &mut Module, drafts: &[&Draft]) {
    let copy_name = |draft: &Draft, which| format!("{}.{which}{DRAFT}", draft.kernel);
    for draft in drafts {
        let call = draft
            .function(module)
            .start_draft(&copy_name(draft, "usual"));
        call.attributes(Place::Function).set(ALWAYS, 0);
    }
    inline_marked_calls(module);

    for draft in drafts {
        let usual = (module.function(&copy_name(draft, "usual"))).expect("it was just made");
        let size = module.integer(32).constant(draft.most_threads);
        for instruction in usual.instructions() {
            if target::is_block_size(instruction.value()) {
                instruction.replace_uses(size);
            } else if instruction.has_tag(IN_TURNS) {
                instruction.set_unrolling(unrolling_of(instruction));
            }
        }
        let any = draft
            .function(module)
            .start_draft(&copy_name(draft, "both"));
        let at = Builder::before(any.instruction());
        for (how, version) in [
            (Comparison::Equal, usual),
            (Comparison::NotEqual, draft.function(module)),
        ] {
            let inside = at.only_if(at.compare(how, target::block_size(&at), size));
            let call = (inside.without_location()).call(version, &any.function().parameters());
            call.attributes(Place::Function).set(ALWAYS, 0);
        }
        any.remove();
    }
    inline_marked_calls(module);

    for draft in drafts {
        let both = (module.function(&copy_name(draft, "both"))).expect("it was just made");
        draft.function(module).adopt(both);
        let what = format!(
            "blocks of {} threads get code of their own",
            draft.most_threads
        );
        report::rewritten(
            draft.original(module).start.instruction(),
            "usual-block",
            &what,
        );
    }
}

/// LLVM judges the trip count of a loop inside another too costly to compute.
fn unrolling_of(repeat: Instruction) -> Unrolling {
    let (mut block, mut length) = (repeat.successors()[0], 0);
    while block != repeat.block() && length <= SHORT_BODY {
        let instructions = block.instructions();
        let calls = instructions.iter().filter_map(|one| one.as_call());
        let is_plain = calls
            .into_iter()
            .all(|call| call.callee_name().starts_with("llvm.fmuladd"));
        block = match *block.successors() {
            [next] if is_plain => next,
            [next, _] if is_plain && next == repeat.block() => next,
            _ => return Unrolling::IfWorthIt,
        };
        length += instructions
            .iter()
            .filter(|one| one.opcode() != Opcode::Branch)
            .count()
            .max(1);
    }
    match length <= SHORT_BODY {
        true => Unrolling::Times(4),
        false => Unrolling::IfWorthIt,
    }
}
