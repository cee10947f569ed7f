//! Joins the calls by which the lanes of a warp reach one barrier from both sides of a branch.
//!
//! In lockstep a warp runs one side and then the other, and would pass the barrier twice. So both
//! sides jump to a single call, after which each lane goes back to its own.

use std::collections::{HashMap, HashSet};

use devrt_llvm::{Block, Builder, Call, Function, Module};

use crate::report;
use crate::shapes::flow::{self, Item};
use crate::shapes::{runtime, target};

pub fn cure(module: &Module) {
    if !target::runs_in_lockstep(module) {
        return;
    }
    let waiting = functions_with_barriers(module);
    for function in module.functions() {
        if !waiting.contains(&function) {
            continue;
        }
        let groups = alternatives(function, &waiting);
        if !groups.is_empty() {
            function.demote_phis();
            groups.iter().for_each(|calls| join(calls));
            function.demote_results();
        }
    }
}

fn functions_with_barriers(module: &Module) -> HashSet<Function<'_>> {
    let mut pending = runtime::calls_of(module, &["__kmpc_barrier"]);
    let mut found = HashSet::new();
    while let Some(call) = pending.pop() {
        let caller = call.function();
        if !runtime::is_system(caller) && found.insert(caller) {
            pending.extend(caller.call_sites());
        }
    }
    found
}

/// Groups the calls that have one callee, lie in one loop, and have as many such calls before them.
/// None of a group leads to another, and joining them makes no new loop.
fn alternatives<'m>(function: Function<'m>, waiting: &HashSet<Function<'m>>) -> Vec<Vec<Call<'m>>> {
    let order = flow::order(&function.blocks());
    let mut innermost_loop = HashMap::<Block, Block>::new();
    for item in &order {
        if let Item::EndOfLoop(found) = item {
            for &block in &found.blocks {
                innermost_loop.entry(block).or_insert(found.header);
            }
        }
    }
    let (mut calls_until_end, mut groups) = (HashMap::new(), Vec::<(_, Vec<_>)>::new());
    for item in order {
        let block = match item {
            Item::Block(block) => block,
            // Whatever follows a loop may follow all of it.
            Item::EndOfLoop(found) => {
                let most = found
                    .blocks
                    .iter()
                    .map(|block| calls_until_end[block])
                    .max();
                calls_until_end
                    .extend(found.blocks.iter().map(|&block| (block, most.unwrap_or(0))));
                continue;
            }
        };
        let before = block.predecessors().into_iter();
        let before = before.filter_map(|from| calls_until_end.get(&from).copied());
        let mut count: usize = before.max().unwrap_or(0);
        for call in block.instructions().iter().filter_map(|one| one.as_call()) {
            let Some(callee) = call.callee().filter(|callee| waiting.contains(callee)) else {
                continue;
            };
            let key = (callee, innermost_loop.get(&block), count);
            count += 1;
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, calls)) => calls.push(call),
                None if !callee.signature().is_variadic() => groups.push((key, vec![call])),
                None => {}
            }
        }
        calls_until_end.insert(block, count);
    }
    let groups = groups.into_iter().map(|(_, calls)| calls);
    Vec::from_iter(groups.filter(|calls| calls.len() > 1))
}

fn join(calls: &[Call]) {
    let (kept, word) = (calls[0], calls[0].module().integer(32));
    let what = "the calls that reach this barrier from both sides of a branch are made one";
    report::rewritten(kept.instruction(), "divergent-barriers", what);
    let (at, common) = (
        Builder::before(kept.instruction()),
        kept.function().add_block(),
    );
    let kinds = Vec::from_iter(kept.arguments().iter().map(|argument| argument.kind()));
    let slots = Vec::from_iter(kinds.iter().map(|&kind| at.local(kind)));
    let side = at.local(word);

    let mut sides = Vec::new();
    for (number, call) in (0..).zip(calls) {
        let at = Builder::before(call.instruction());
        at.store(word.constant(number), side);
        for (argument, &slot) in call.arguments().into_iter().zip(&slots) {
            at.store(argument, slot);
        }
        Builder::redirect(call.split_before(), common);
        sides.push(call.next().expect("a terminator follows"));
    }
    kept.move_before(common.terminator());
    for (index, (kind, slot)) in kinds.into_iter().zip(slots).enumerate() {
        kept.set_operand(index, Builder::before(kept.instruction()).load(kind, slot));
    }
    for call in &calls[1..] {
        call.replace_uses(kept.value());
        call.remove();
    }
    let sides = Vec::from_iter(sides.into_iter().map(|first| first.block()));
    let side = Builder::before(common.terminator()).load(word, side);
    Builder::switch(common, side, &sides, sides[0]);
}
