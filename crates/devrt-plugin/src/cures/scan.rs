//! Makes `parallel for` with an `inscan` reduction work, and refuses the other shared scans.
//!
//! Clang stores each iteration's contribution in a buffer, has one thread turn those into prefixes
//! in ⌈log₂ n⌉ rounds, and runs the loop again to read them. On a GPU:
//!
//! - No back end has the floating-point logarithm. For one iteration or none it is wrong anyway.
//! - In an SPMD kernel every thread has a buffer of its own.
//! - The variable's first value is lost, as it is on the host.
//!
//! So the buffer comes from the runtime, and has one more slot, at index −1, for the first value.

use devrt_llvm::{
    Binary, Block, Builder, Call, Comparison, Function, Instruction, Linkage, Module, Opcode,
    Place, Type, Value,
};

use crate::report;
use crate::shapes::address::{
    Address, as_copy, is_local, origin, uses, uses_of_parts, without_casts,
};
use crate::shapes::loops::blocks_between;
use crate::shapes::region::{Region, runs_nested};
use crate::shapes::runtime::{self, Entry, FREE_LOCAL};
use crate::shapes::{only, target};

/// Returns the refusals.
pub fn cure(module: &Module) -> Vec<String> {
    let logarithms = runtime::calls_of(module, &["llvm.log2.f64"]);
    let mut refusals = Vec::new();
    for rounds in logarithms.into_iter().filter_map(Rounds::of) {
        let at = rounds.logarithm.instruction();
        match Scan::of(rounds) {
            Some(scan) => scan.mend(),
            None => refusals.push(report::refusal(
                at,
                "clang miscompiles this `scan` for a GPU",
                "put it in a combined `parallel for` or in a `simd` loop, over local variables that \
                 are copied bit by bit",
            )),
        }
    }
    refusals
}

/// `for (k = 0, step = 1; k != ceil(log2(n)); k++, step *= 2)
///    for (i = n - 1; i >= step; i--) buffer[i] += buffer[i - step];`
struct Rounds<'m> {
    logarithm: Call<'m>,
    /// The conversion of its ceiling to an integer.
    count: Instruction<'m>,
    /// `n - 1`, and the two instructions that use it.
    top: Value<'m>,
    top_users: [Instruction<'m>; 2],
    blocks: Vec<Block<'m>>,
}

impl<'m> Rounds<'m> {
    fn of(logarithm: Call<'m>) -> Option<Self> {
        let ceiling = only(logarithm.users())?
            .as_call()
            .filter(|call| call.callee_name() == "llvm.ceil.f64")?;
        let count = only(ceiling.users())?.as_instruction()?;
        let is_done =
            only(count.users()).filter(|test| test.opcode() == Opcode::CompareIntegers)?;
        let outer = only(logarithm.block().successors())?;
        let [round, _, enters, _] = outer.instructions().try_into().ok()?;
        let index = *outer.successors().first()?.instructions().first()?;
        let [again, after] = is_done
            .as_instruction()?
            .block()
            .successors()
            .try_into()
            .ok()?;
        let is_loop =
            again == outer && [round, index].iter().all(|phi| phi.opcode() == Opcode::Phi);
        let top = *enters.operands().first()?;
        (is_loop && index.operand(0) == top).then(|| Self {
            logarithm,
            count,
            top,
            top_users: [enters, index],
            blocks: blocks_between(outer, after),
        })
    }

    /// Makes the rounds cover `n + 1` slots.
    fn lengthen(&self) {
        let (module, at) = (
            self.top.module(),
            Builder::before(self.logarithm.instruction()),
        );
        let word = self.top.kind();
        let iterations = match self.top.as_integer() {
            Some(top) => word.constant(top + 1),
            None => self.top.operand(0),
        };
        let top = at_least_zero(iterations, &at);
        self.top_users
            .iter()
            .for_each(|user| user.set_operand(0, top));
        // The number of bits in `top`, but at least 1, since the test comes last.
        let bit = module.integer(1);
        let leading_zeros = module.declare("llvm.ctlz.i64", word.function(&[word, bit]));
        let zeros = at.call(
            leading_zeros,
            &[
                at.binary(Binary::Or, top, word.constant(1)),
                bit.constant(0),
            ],
        );
        let bits = at.binary(Binary::Subtract, word.constant(64), zeros.value());
        self.count.replace_uses(at.resize(bits, self.count.kind()));
        let ceiling = self.count.operand(0).as_instruction();
        for dead in [
            Some(self.count),
            ceiling,
            Some(self.logarithm.instruction()),
        ]
        .into_iter()
        .flatten()
        {
            dead.remove();
        }
    }
}

struct Scan<'m> {
    rounds: Rounds<'m>,
    region: Region<'m>,
    buffers: Vec<Buffer<'m>>,
}

/// That of one variable.
struct Buffer<'m> {
    /// An `alloca`, or in a generic kernel a call of the runtime.
    storage: Instruction<'m>,
    iterations: Value<'m>,
    slot: Type<'m>,
    /// The addresses of its slots that the region computes.
    elements: Vec<Instruction<'m>>,
    /// After the region: the address of its last slot, and the writes to the variable, in order and
    /// with their addresses.
    total: Instruction<'m>,
    writes: Vec<(Instruction<'m>, Value<'m>)>,
    variable: (Value<'m>, i64),
}

impl<'m> Scan<'m> {
    fn of(rounds: Rounds<'m>) -> Option<Self> {
        let code = rounds.logarithm.function();
        let region = only(
            Region::all(code.module())
                .into_iter()
                .filter(|region| region.code() == code),
        )?;
        let is_count = rounds.top.as_integer().is_some() || rounds.top.opcode() == Opcode::Subtract;
        (is_count && rounds.top.kind().bits() == Some(64)).then_some(())?;
        let elements_of = |parameter| {
            let mut all = code.instructions();
            all.retain(|one| {
                one.opcode() == Opcode::GetElementPtr && origin(one.operand(0)) == parameter
            });
            all
        };
        let mut buffers = Vec::new();
        for (position, &capture) in region.captures.iter().enumerate() {
            let elements = elements_of(region.parameter(position));
            if elements
                .iter()
                .any(|element| rounds.blocks.contains(&element.block()))
            {
                // The length of an array is captured just before it.
                let length = region.captures[position.checked_sub(1)?];
                let length = match length.opcode() {
                    Opcode::IntegerToPointer => length.operand(0),
                    _ => length
                        .is_null_pointer()
                        .then(|| rounds.top.kind().constant(0))?,
                };
                buffers.push(Buffer::of(
                    without_casts(capture).as_instruction()?,
                    length,
                    elements,
                )?);
            }
        }
        // In a `declare target` function the loop would not use its private copy of a global one.
        let is_global = |buffer: &Buffer| {
            let variable = buffer.variable.0;
            variable.as_global().is_some()
                && uses_of_parts(variable)
                    .iter()
                    .any(|user| user.function() == code)
        };
        (!buffers.is_empty() && !buffers.iter().any(is_global)).then_some(Self {
            rounds,
            region,
            buffers,
        })
    }

    fn mend(mut self) {
        let (module, owner) = (self.region.call.module(), self.region.call.function());
        report::rewritten(
            self.region.call.instruction(),
            "scan",
            "a scan gets a buffer that its team shares",
        );
        self.rounds.lengthen();
        let all_threads_run_it = !self.region.has_wrapper() && !runs_nested(owner);
        let layout = owner.instructions();
        let position = |one: Instruction| layout.iter().position(|&other| other == one);
        self.buffers.sort_by_key(|buffer| position(buffer.storage));
        let end = self
            .buffers
            .iter()
            .flat_map(|buffer| &buffer.writes)
            .map(|&(write, _)| write)
            .max_by_key(|&write| position(write));
        let mut end = end.expect("there is a buffer");
        if all_threads_run_it {
            end = Builder::after(end)
                .call(Entry::BlockBarrier.declare(module), &[])
                .instruction();
        }
        for buffer in &self.buffers {
            buffer.shift_elements(&self.rounds);
            let allocation = buffer.allocate(all_threads_run_it);
            // Each goes before those of the buffers that were allocated earlier.
            Builder::after(end).call(Entry::FreeLocal.declare(module), &allocation);
        }
        remove_idle_stack_marks(owner);
    }
}

impl<'m> Buffer<'m> {
    fn of(
        storage: Instruction<'m>,
        iterations: Value<'m>,
        elements: Vec<Instruction<'m>>,
    ) -> Option<Self> {
        let is_read = |user: &Instruction| user.opcode() != Opcode::Store && !is_free(*user);
        let total = only(uses(storage.value()).into_iter().filter(is_read))?;
        let slot = total.indexed_type().filter(|slot| slot.alignment() <= 16)?;
        // A buffer of sections has the type of their elements, and the indices are multiplied.
        let is_per_iteration = |element: &Instruction| {
            element.operands().len() == 2 && element.operand(1).opcode() != Opcode::Multiply
        };
        (is_local(storage.value()) && elements.iter().chain([&total]).all(is_per_iteration))
            .then_some(())?;

        let layout = storage.function().instructions();
        let position = |one: Instruction| layout.iter().position(|&other| other == one);
        let mut writes = uses_of_parts(total.value())
            .into_iter()
            .map(write_of_copy)
            .collect::<Option<Vec<_>>>()?;
        writes.sort_by_key(|&(write, _)| position(write));
        let variable = Address::of(writes.first()?.1);
        let is_known_before = variable
            .object
            .as_instruction()
            .is_none_or(|one| position(one) < position(storage));
        let variable = (variable.object, variable.offset?);
        is_known_before.then_some(Self {
            storage,
            iterations,
            slot,
            elements,
            total,
            writes,
            variable,
        })
    }

    fn shift_elements(&self, rounds: &Rounds<'m>) {
        for &element in &self.elements {
            let (at, index) = (Builder::before(element), element.operand(1));
            if rounds.blocks.contains(&element.block()) {
                element.set_operand(
                    0,
                    at.constant_offset(element.operand(0), -(self.slot.size() as i64)),
                );
            } else if index.opcode() == Opcode::Subtract {
                // An exclusive scan reads the slot before its own, but skips that for the first.
                element.set_operand(
                    1,
                    at.binary(Binary::Subtract, index.operand(0), index.operand(1)),
                );
                let Some(test) = index
                    .as_instruction()
                    .and_then(|index| only(index.block().predecessors()))
                else {
                    continue;
                };
                if let [_, reads] = test.successors()[..] {
                    Builder::redirect(test, reads);
                }
            }
        }
    }

    /// The other threads copy it into their own blocks, which nothing reads.
    fn leave_total_to_first(&self, is_first: Value<'m>, own_block: Value<'m>) {
        for &(write, to) in &self.writes {
            if let Some(offset) = Address::of(to).offset {
                let at = Builder::before(write);
                let own = at.constant_offset(own_block, offset - self.variable.1);
                write.replace_operand(to, at.select(is_first, to, own));
            }
        }
    }

    /// Returns the arguments with which to free it.
    fn allocate(&self, all_threads_run_it: bool) -> [Value<'m>; 2] {
        let (module, at) = (self.storage.module(), Builder::before(self.storage));
        let (word, slot) = (module.integer(64), self.slot.size());
        let iterations = at_least_zero(self.iterations, &at);
        let is_first = all_threads_run_it.then(|| {
            at.compare(
                Comparison::Equal,
                target::thread(&at),
                module.integer(32).constant(0),
            )
        });
        let own = is_first.map_or(iterations, |is_first| {
            at.select(is_first, iterations, word.constant(0))
        });
        let slots = at.binary(Binary::Add, own, word.constant(1));
        let size = at.binary(Binary::Multiply, slots, word.constant(slot as i64));
        let block = at.call(Entry::AllocateLocal.declare(module), &[size]);
        block.attributes(Place::Result).set("align", 16);
        // OpenMPOpt would put it back on the stack in a nested region, whatever its size.
        block.attributes(Place::Function).set("nobuiltin", 0);
        at.copy(
            block.value(),
            at.constant_offset(self.variable.0, self.variable.1),
            slot,
            1,
        );
        let shared = is_first.map_or(block.value(), |is_first| broadcast(block, is_first, &at));
        let start = at.constant_offset(shared, slot as i64);
        if let Some(is_first) = is_first.filter(|_| !is_local(self.variable.0)) {
            self.leave_total_to_first(is_first, block.value());
        }

        self.total
            .set_operand(1, at.binary(Binary::Subtract, iterations, word.constant(1)));
        for user in uses(self.storage.value()) {
            if is_free(user) {
                user.remove();
                continue;
            }
            for operand in user
                .operands()
                .into_iter()
                .filter(|&operand| without_casts(operand) == self.storage.value())
            {
                user.replace_operand(operand, start);
            }
        }
        self.storage.remove();
        [block.value(), size]
    }
}

fn is_free(instruction: Instruction) -> bool {
    instruction
        .as_call()
        .is_some_and(|call| call.callee_name() == FREE_LOCAL)
}

/// The write by which `read` goes into the variable unchanged, and the address that it writes.
fn write_of_copy(read: Instruction) -> Option<(Instruction, Value)> {
    if let Some((to, _)) = as_copy(read.value()) {
        return Some((read, to));
    }
    let mut user = only(read.users()).filter(|_| read.opcode() == Opcode::Load)?;
    // A `bool` is narrowed to a bit on its way.
    while read.kind().size() == 1 && user.opcode() != Opcode::Store {
        user = only(user.users())?;
    }
    (user.opcode() == Opcode::Store).then_some((user.as_instruction()?, *user.operands().get(1)?))
}

/// The count of a loop that ends before it starts is negative, and is then extended with zeros.
fn at_least_zero<'m>(count: Value<'m>, at: &Builder<'m>) -> Value<'m> {
    let narrow = if count.opcode() == Opcode::ZeroExtend {
        count.operand(0)
    } else {
        count
    };
    let is_negative = at.compare(Comparison::SignedLess, narrow, narrow.kind().constant(0));
    at.select(is_negative, count.kind().constant(0), count)
}

/// Gives all threads of the block the first one's `block`. The others store theirs on their stacks,
/// which spares a branch.
fn broadcast<'m>(block: Call<'m>, is_first: Value<'m>, at: &Builder<'m>) -> Value<'m> {
    let (module, pointer) = (block.module(), block.kind());
    let word = module.integer(64);
    let mailbox = module.add_global("__devrt_scan_buffer", target::SHARED_MEMORY, word.poison());
    mailbox.set_linkage(Linkage::Local);
    let entry = Builder::before(block.function().blocks()[0].first());
    let unread = entry.cast_pointer(entry.alloca(word, word.alignment()).value(), pointer);
    // If OpenMPOpt could follow all uses of the mailbox, it would have each thread load what it
    // stored itself. So the mailbox's own address goes into what is stored.
    let own_address = at.cast_pointer(mailbox.value(), word);
    let sent = at.binary(
        Binary::Add,
        at.cast_pointer(block.value(), word),
        own_address,
    );
    at.store(
        sent,
        at.select(is_first, at.cast_pointer(mailbox.value(), pointer), unread),
    );
    at.call(Entry::BlockBarrier.declare(module), &[]);
    at.to_pointer(at.binary(
        Binary::Subtract,
        at.load(word, mailbox.value()),
        own_address,
    ))
}

/// Older GPUs cannot save and restore the stack pointer, and with the buffers gone none has to.
fn remove_idle_stack_marks(function: Function) {
    let code = function.instructions();
    let is_dynamic = |one: &Instruction| {
        one.opcode() == Opcode::Alloca && one.operand(0).kind().bits() == Some(64)
    };
    if !code.iter().any(is_dynamic) {
        for call in code.iter().filter_map(|one| one.as_call()) {
            if ["llvm.stacksave", "llvm.stackrestore"]
                .iter()
                .any(|name| call.callee_name().starts_with(name))
            {
                call.remove();
            }
        }
    }
}
