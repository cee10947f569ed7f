//! Turns one function into a loop of rounds:
//!
//! ```text
//! next = start_turns()
//! do {
//!   switch (next) { the function's blocks; each stop sets `place` and `stop`, and leaves the switch }
//!   next = next_turn(place, stop)
//! } while (next != ALL_FINISHED)
//! ```
//!
//! Invariant: every way out of the function leads through the end of a round, where lanes meet. Were
//! there another, the code on it would lie behind the loop, and a lane would wait there with its lock.

use std::collections::{HashMap, HashSet};

use devrt_llvm::{Binary, Block, Builder, Call, Comparison, Function, Instruction, Opcode, Value};

use super::calls::{Ask, Effect, Effects, NEXT_CHUNK, START_DISPATCH};
use crate::report;
use crate::shapes::flow::{self, Item, Loop};
use crate::shapes::only;
use crate::shapes::runtime::Entry;
use crate::shapes::target::LARGEST_BLOCK;

/// Why a lane stops, numbered as in the runtime. A lane that has asked in vain gets a number there.
#[derive(Clone, Copy)]
enum Stop {
    None = 0,
    Call = 4,
    Collective = 5,
    Finished = 6,
    Failed = 7,
}

const ALL_FINISHED: i64 = -2;
/// What the runtime keeps from round to round.
const TURNS_BYTES: u64 = 8;
/// Counts as more locks than a lane holds.
const IN_LOOP: i64 = 1 << 20;

pub fn rewrite<'m>(function: Function<'m>, effects: &mut Effects<'m>) {
    function.demote_phis();
    let mut rounds = Rounds::new(function);
    let calls = Vec::from_iter(
        function
            .calls()
            .into_iter()
            .map(|call| (call, effects.of(call))),
    );
    let first = calls
        .iter()
        .find(|(_, effect)| matches!(effect, Effect::Wait(_) | Effect::Test | Effect::StartLoop));
    if let Some((call, _)) = first {
        let what = "the lanes of a warp take turns in this function";
        report::rewritten(call.instruction(), "lockstep", what);
    }
    for &(call, _) in calls
        .iter()
        .filter(|(_, effect)| *effect == Effect::StartLoop)
    {
        rounds.ask_for_chunks(call, &calls);
    }
    for (call, effect) in calls {
        rounds.prepare(call, effect);
    }
    rounds.close();
    function.demote_results();
}

struct Rounds<'m> {
    function: Function<'m>,
    /// Variables of 32 bits. `holds` counts the lane's locks.
    place: Value<'m>,
    stop: Value<'m>,
    holds: Value<'m>,
    /// Each is the first of its block. Its result is a `Stop`.
    asks: Vec<Call<'m>>,
    /// Each is the first of its block.
    gatherings: Vec<(Call<'m>, Effect)>,
}

impl<'m> Rounds<'m> {
    fn new(function: Function<'m>) -> Self {
        let at = Builder::at_start(function.blocks()[0]);
        let word = function.module().integer(32);
        let [place, stop, holds] = [(); 3].map(|()| at.local(word));
        at.store(word.constant(0), holds);
        Self {
            function,
            place,
            stop,
            holds,
            asks: Vec::new(),
            gatherings: Vec::new(),
        }
    }

    fn word(&self, number: i64) -> Value<'m> {
        self.function.module().integer(32).constant(number)
    }

    fn change_holds(&self, at: &Builder<'m>, how: Binary, by: Value<'m>) {
        at.store(
            at.binary(how, at.load(by.kind(), self.holds), by),
            self.holds,
        );
    }

    fn prepare(&mut self, call: Call<'m>, effect: Effect) {
        let after = Builder::after(call.instruction());
        match effect {
            Effect::None => stop_synchronising_critical(call),
            Effect::Wait(ask) => {
                self.ask(ask, call.instruction(), &call.arguments());
                if ask.takes_lock() {
                    self.change_holds(&after, Binary::Add, self.word(1));
                    call.remove();
                }
            }
            Effect::Test => {
                let has_taken = after.compare(Comparison::NotEqual, call.value(), self.word(0));
                self.change_holds(&after, Binary::Add, after.resize(has_taken, call.kind()));
            }
            Effect::Release => {
                // The lock may have been set before this function was called.
                let held = after.load(self.word(0).kind(), self.holds);
                let locks = after.binary(Binary::And, held, self.word(IN_LOOP - 1));
                let one = after.intrinsic("umin", locks, self.word(1));
                self.change_holds(&after, Binary::Subtract, one);
            }
            Effect::StartLoop => {
                Entry::UseAllLanes.call(&after, &[]);
                self.change_holds(&after, Binary::Or, self.word(IN_LOOP));
                self.gather(call, Effect::Unknown);
            }
            Effect::EndLoop => self.change_holds(&after, Binary::And, self.word(!IN_LOOP)),
            Effect::Unknown | Effect::Shuffle | Effect::Barrier => self.gather(call, effect),
        }
    }

    fn gather(&mut self, call: Call<'m>, effect: Effect) {
        call.split_before();
        self.gatherings.push((call, effect));
    }

    /// A lane is to stop before `next` for as long as a call with these arguments would wait.
    fn ask(&mut self, ask: Ask, next: Instruction<'m>, arguments: &[Value<'m>]) {
        let ((entry, wanted), at) = (ask.entry(), Builder::before(next));
        let pointer = at.module().pointer();
        let passed = Vec::from_iter(arguments[wanted].iter().map(|&argument| {
            match argument.kind().is_pointer() {
                true => at.cast_pointer(argument, pointer),
                false => argument,
            }
        }));
        let call = at.call(entry.declare(at.module()), &passed);
        call.split_before();
        self.asks.push(call);
    }

    /// In an `ordered` loop, a thread gets its next chunk only when the last one has had its turn.
    fn ask_for_chunks(&mut self, start: Call<'m>, calls: &[(Call<'m>, Effect)]) {
        if !start.callee_name().starts_with(START_DISPATCH) {
            return;
        }
        let takes_chunk = |call: &Call| call.callee_name().starts_with(NEXT_CHUNK);
        let takers = Vec::from_iter(calls.iter().map(|&(call, _)| call).filter(takes_chunk));
        let heads: HashSet<_> = takers.iter().map(|call| call.block()).collect();
        let first = flow::reached(start.block().successors(), |block| heads.contains(&block));
        for taker in takers
            .into_iter()
            .filter(|call| first.contains(&call.block()))
        {
            // An `ordered` construct in a function that is not seen here spins. So a chunk that may
            // call one does not start before its turn.
            if let [body, _] = taker.block().successors()[..] {
                let inside = flow::reached([body], |block| block == taker.block());
                let is_unknown = |&(call, effect): &(Call, Effect)| {
                    effect == Effect::Unknown && inside.contains(&call.block())
                };
                if calls.iter().any(is_unknown) {
                    self.ask(Ask::Ordered, body.first(), &[]);
                }
            }
            self.ask(Ask::Ordered, taker.instruction(), &[]);
        }
    }

    fn close(self) {
        let start = self.function.blocks()[0].terminator();
        let entry = start.split_before();
        let start = start.block();
        let blocks = self.function.blocks();
        let plan = self.plan(&blocks);

        let module = self.function.module();
        let (word, at_entry) = (module.integer(32), Builder::before(entry.terminator()));
        let (turns, next) = (
            at_entry.aligned_local(module.bytes(TURNS_BYTES), 4),
            at_entry.local(word),
        );
        at_entry.store(Entry::StartTurns.call(&at_entry, &[turns]), next);
        let exit = self.function.add_block();
        let end = exit.add_predecessor();
        let head = start.add_predecessor();
        Builder::redirect(entry, head);

        // Only where lanes gather are the numbers compared. The last such place is the function's end.
        let mut places = vec![start];
        let finished = plan.gatherings.len() + 1;
        let (bits, finished) = (
            self.word(finished.ilog2() as i64 + 1),
            self.word(finished as i64),
        );
        for (block, stop) in plan.gatherings {
            self.stop_before(block, stop, end, &mut places);
        }
        places.push(end);
        for block in plan.free_loops {
            self.stop_before(block, Stop::None, end, &mut places);
        }
        self.finish(&blocks, end, exit, finished);
        for ask in &self.asks {
            let rest = ask.next().expect("a terminator follows");
            let asking = rest.split_before();
            let stub = self.stub(end, self.word(places.len() as i64), ask.value());
            places.push(asking);
            let at = Builder::before(asking.terminator());
            let may_go = at.compare(Comparison::Equal, ask.value(), self.word(Stop::None as i64));
            Builder::branch(asking, may_go, rest.block(), stub);
        }

        let at = Builder::before(end.terminator());
        let [place, stop, holds] =
            [self.place, self.stop, self.holds].map(|slot| at.load(word, slot));
        let answer = Entry::NextTurn.call(&at, &[turns, place, stop, holds, bits]);
        at.store(answer, next);
        let is_over = at.compare(Comparison::Equal, answer, self.word(ALL_FINISHED));
        Builder::branch(end, is_over, exit, head);
        let wanted = Builder::before(head.terminator()).load(word, next);
        Builder::switch(head, wanted, &places, end);
    }

    /// Makes `block` the next of `places`, which lanes enter only at the start of a round.
    fn stop_before(
        &self,
        block: Block<'m>,
        stop: Stop,
        end: Block<'m>,
        places: &mut Vec<Block<'m>>,
    ) {
        let stub = self.stub(end, self.word(places.len() as i64), self.word(stop as i64));
        for from in block.predecessors() {
            from.replace_successor(block, stub);
        }
        places.push(block);
    }

    /// A new block in which a lane stops.
    fn stub(&self, end: Block<'m>, place: Value<'m>, stop: Value<'m>) -> Block<'m> {
        let stub = end.add_predecessor();
        let at = Builder::before(stub.terminator());
        at.store(place, self.place);
        at.store(stop, self.stop);
        stub
    }

    /// Has all returns, and the failures that it knows, wait for the end of the round.
    fn finish(&self, blocks: &[Block<'m>], end: Block<'m>, exit: Block<'m>, place: Value<'m>) {
        let mut result = None;
        for &block in blocks {
            let last = block.terminator();
            let stop = match last.opcode() {
                Opcode::Return => Stop::Finished,
                Opcode::Unreachable if postpone_failure(last) => Stop::Failed,
                _ => continue,
            };
            let at = Builder::before(last);
            if let Some(&value) = last.operands().first() {
                let slot = result.get_or_insert_with(|| (value.kind(), at.local(value.kind())));
                at.store(value, slot.1);
            }
            Builder::redirect(block, self.stub(end, place, self.word(stop as i64)));
        }
        let at = Builder::before(exit.terminator());
        let result = result.map(|(kind, slot)| at.load(kind, slot));
        if result.is_some() || !self.function.signature().has_result() {
            Builder::return_from(exit, result);
        }
    }

    fn plan(&self, blocks: &[Block<'m>]) -> Plan<'m> {
        let order = flow::order(blocks);
        let asking: HashSet<_> = self.asks.iter().map(|ask| ask.block()).collect();
        let effects = self
            .gatherings
            .iter()
            .map(|&(call, effect)| (call.block(), effect));
        let mut effects = HashMap::<_, _>::from_iter(effects);

        // Lanes drift apart where they wait, and are together again after a barrier.
        let spinning = order.iter().filter_map(|item| match item {
            Item::EndOfLoop(found) if may_spin(found) => Some(found.header),
            _ => None,
        });
        let spinning: HashSet<_> = spinning.collect();
        let sources = asking.iter().chain(&spinning).copied();
        let apart = flow::reached(sources, |block| {
            effects.get(&block) == Some(&Effect::Barrier)
        });
        effects.retain(|block, _| apart.contains(block));

        let mut plan = Plan::default();
        let (mut shuffles, mut barriers) = (Vec::new(), Vec::new());
        let mut stopping: HashSet<_> = effects
            .keys()
            .chain(&asking)
            .chain(&spinning)
            .copied()
            .collect();
        for item in order {
            match item {
                Item::Block(block) => match effects.get(&block) {
                    Some(Effect::Shuffle) => shuffles.push(block),
                    Some(Effect::Barrier) => barriers.push(block),
                    Some(_) => plan.gatherings.push((block, Stop::Call)),
                    None => {}
                },
                // A jump into a loop would give it two entries, so such a loop takes a round for
                // each iteration.
                Item::EndOfLoop(Loop { header, blocks })
                    if blocks.iter().any(|b| stopping.contains(b)) =>
                {
                    stopping.insert(header);
                    let mut jumps = header.predecessors();
                    jumps.retain(|from| blocks.contains(from));
                    // The header may be a place for another reason too.
                    let again = header.add_predecessor();
                    jumps
                        .iter()
                        .for_each(|from| from.replace_successor(header, again));
                    if blocks
                        .iter()
                        .any(|b| effects.get(b) == Some(&Effect::Unknown))
                    {
                        plan.gatherings.push((again, Stop::Call));
                    } else {
                        plan.free_loops.push(again);
                    }
                }
                Item::EndOfLoop(_) => {}
            }
        }
        let collectives = shuffles.into_iter().chain(barriers);
        (plan.gatherings).extend(collectives.map(|block| (block, Stop::Collective)));
        plan
    }
}

/// The blocks before which lanes stop, other than to ask.
#[derive(Default)]
struct Plan<'m> {
    /// In the order in which they are let go.
    gatherings: Vec<(Block<'m>, Stop)>,
    free_loops: Vec<Block<'m>>,
}

/// Whether the loop may go on until another thread has done something.
fn may_spin(found: &Loop) -> bool {
    let polls = |one: Instruction| match one.opcode() {
        Opcode::Load => one.is_ordered(),
        Opcode::OtherAccess => !one.users().is_empty(),
        _ => (one.as_call()).is_some_and(|call| {
            let name = call.callee_name();
            name.starts_with("omp_test_") || name == "__kmpc_flush"
        }),
    };
    (found.blocks.iter()).any(|block| block.instructions().into_iter().any(polls))
}

/// Clang puts `critical` in a loop that lets one thread in at a time, and has the lanes meet in each
/// iteration. They are not together now, and need no such loop.
fn stop_synchronising_critical(call: Call) {
    if call.callee_name() != "__kmpc_syncwarp" {
        return;
    }
    let (mask, step) = (call.operand(0).as_instruction(), call.next());
    call.remove();
    let thread = (mask
        .and_then(Instruction::next)
        .and_then(|next| next.as_call()))
    .filter(|thread| thread.callee_name() == "__kmpc_get_hardware_thread_id_in_block");
    let test = thread.and_then(|thread| only(thread.users())?.as_instruction());
    if let (Some(thread), Some(test), Some(step)) = (thread, test, step)
        && test.compares(Comparison::Equal)
        && step.opcode() == Opcode::Add
        && step.operand(1).as_integer() == Some(1)
    {
        test.replace_operand(thread.value(), thread.kind().constant(0));
        step.set_operand(1, step.kind().constant(LARGEST_BLOCK));
    }
}

/// Takes the trap out of a failed assertion, or the like, that precedes `unreachable`.
fn postpone_failure(unreachable: Instruction) -> bool {
    let Some(call) = unreachable.previous().and_then(|one| one.as_call()) else {
        return false;
    };
    match &*call.callee_name() {
        "llvm.trap" => {}
        "__assert_fail" => {
            Entry::PrintAssertion.call(&Builder::before(unreachable), &call.arguments());
        }
        _ => return false,
    }
    call.remove();
    true
}
