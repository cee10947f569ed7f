//! Changes the flow of control: splits blocks, and replaces their terminators.
//!
//! No `phi` is ever edited. A value that depends on the way taken goes through an `alloca`.

use crate::ffi::{self, UNNAMED};
use crate::{Block, Builder, Function, Instruction, Opcode, Value};

impl<'m> Instruction<'m> {
    /// Makes it the first of its block. What preceded it goes to a new block, which is returned,
    /// and which all jumps lead to instead.
    pub fn split_before(self) -> Block<'m> {
        assert!(self.opcode() != Opcode::Phi);
        let (rest, head) = (self.block(), self.block().add_predecessor());
        let jump = head.terminator();
        for from in rest.predecessors().into_iter().filter(|&from| from != head) {
            from.replace_successor(rest, head);
        }
        let mut earlier = Vec::from_iter(std::iter::successors(self.previous(), |i| i.previous()));
        while let Some(instruction) = earlier.pop() {
            instruction.move_before(jump);
        }
        head
    }

    /// It keeps its source line.
    pub fn move_before(self, next: Self) {
        assert!(self != next && self.parent().is_some());
        Builder::before(next).without_location().build(|at| {
            // SAFETY: it is in a block.
            unsafe { ffi::LLVMInstructionRemoveFromParent(self.raw) };
            // SAFETY: it is in none now.
            unsafe { ffi::LLVMInsertIntoBuilder(at, self.raw) };
            self.raw
        });
    }
}

impl<'m> Block<'m> {
    /// A new block before this one, which only jumps here.
    pub fn add_predecessor(self) -> Self {
        let module = self.label.module;
        module.note_change();
        // SAFETY: the block is in a function.
        let raw = unsafe { ffi::LLVMInsertBasicBlockInContext(module.context, self.raw, UNNAMED) };
        let block = Self::new(raw, module);
        // SAFETY: the block is live.
        Builder::at_end(block).build(|at| unsafe { ffi::LLVMBuildBr(at, self.raw) });
        block
    }

    /// Has it jump to `new` wherever it jumped to `old`. Neither's `phi`s are changed.
    pub fn replace_successor(self, old: Self, new: Self) {
        let terminator = self.terminator();
        terminator.module.note_change();
        for (index, to) in terminator.successors().into_iter().enumerate() {
            if to == old {
                // SAFETY: it is a terminator, and has that successor.
                unsafe { ffi::LLVMSetSuccessor(terminator.raw, index as u32, new.raw) };
            }
        }
    }

    pub(crate) fn end_with_unreachable(self) {
        // SAFETY: it needs only the builder.
        Builder::at_end(self).build(|at| unsafe { ffi::LLVMBuildUnreachable(at) });
    }
}

impl<'m> Function<'m> {
    /// A new last block, which holds only `unreachable`.
    pub fn add_block(self) -> Block<'m> {
        self.module.note_change();
        // SAFETY: it is a function.
        let raw =
            unsafe { ffi::LLVMAppendBasicBlockInContext(self.module.context, self.raw, UNNAMED) };
        let block = Block::new(raw, self.module);
        block.end_with_unreachable();
        block
    }
}

impl<'m> Builder<'m> {
    /// Returns a builder for code that runs here if `test` holds. This one goes on behind that.
    pub fn only_if(&self, test: Value<'m>) -> Self {
        let (head, rest) = (self.next().split_before(), self.next().block());
        let inside = rest.add_predecessor();
        // For the source line.
        let jump = self.build(|at| {
            // SAFETY: the block is live.
            unsafe { ffi::LLVMBuildBr(at, rest.raw) }
        });
        let (old, jump) = (inside.terminator(), Instruction(jump));
        jump.move_before(old);
        old.remove();
        Self::branch(head, test, inside, rest);
        Self::before(jump)
    }

    /// Replaces a block's terminator. Neither its old successors nor `to` may have a `phi`.
    pub fn redirect(from: Block<'m>, to: Block<'m>) {
        // SAFETY: the block is live.
        Self::end(from, |at| unsafe { ffi::LLVMBuildBr(at, to.raw) });
    }

    /// The same with a choice. Returns the new terminator.
    pub fn branch(
        from: Block<'m>,
        test: Value<'m>,
        yes: Block<'m>,
        no: Block<'m>,
    ) -> Instruction<'m> {
        assert!(test.kind().bits() == Some(1));
        // SAFETY: the test is a bit, and the blocks are live.
        Self::end(from, |at| unsafe {
            ffi::LLVMBuildCondBr(at, test.raw, yes.raw, no.raw)
        })
    }

    /// The same with a choice by `number`, which is an index into `cases` or leads to `default`.
    pub fn switch(from: Block<'m>, number: Value<'m>, cases: &[Block<'m>], default: Block<'m>) {
        assert!(number.kind().bits().is_some());
        // SAFETY: the number is an integer, and the block is live.
        let switch = Self::end(from, |at| unsafe {
            ffi::LLVMBuildSwitch(at, number.raw, default.raw, cases.len() as u32)
        });
        for (index, case) in (0..).zip(cases) {
            // SAFETY: it is a switch, and the constant has the type of its number.
            unsafe { ffi::LLVMAddCase(switch.raw, number.kind().constant(index).raw, case.raw) };
        }
    }

    /// Replaces a block's terminator by a return.
    pub fn return_from(from: Block<'m>, result: Option<Value<'m>>) {
        Self::end(from, |at| match result {
            // SAFETY: the value is live.
            Some(result) => unsafe { ffi::LLVMBuildRet(at, result.raw) },
            // SAFETY: it needs only the builder.
            None => unsafe { ffi::LLVMBuildRetVoid(at) },
        });
    }

    fn end(block: Block<'m>, add: impl FnOnce(ffi::Raw) -> ffi::Raw) -> Instruction<'m> {
        let old = block.terminator();
        let new = Self::before(old).build(add);
        old.remove();
        Instruction(new)
    }
}
