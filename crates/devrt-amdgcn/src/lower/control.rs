//! Branches, calls, returns, barriers and traps.

use devrt_simt::{
    Alignment, Barrier, Comparison, Constant, Ending, Flow, Integer, Kind, Operation, Symbol, Test,
    Value,
};

use super::Lowering;
use super::listing::{Step, is_wait};
use super::registers::{SCC, VCC};
use crate::decode::{Instruction, Location, Operand};

/// The registers that the calling convention gives these roles.
const RETURN_ADDRESS: u8 = 30;
const STACK_POINTER: u32 = 32;

/// The trap that asks for a debugger. With none attached, the wave goes on.
const DEBUG_TRAP: u64 = 3;

impl Lowering<'_> {
    pub(super) fn reserve_labels(&mut self) {
        let indices = 0..self.listing.instructions.len();
        for label in indices.filter_map(|index| self.listing.destination(index)) {
            self.label(label);
        }
    }

    /// The segment that starts at an instruction which has not been lowered yet, or has a label.
    pub(super) fn label(&mut self, instruction: usize) -> usize {
        *(self.labels.entry(instruction)).or_insert_with(|| self.code.new_segment())
    }

    /// Falls through to the segment that starts at the current instruction, if there is one.
    pub(super) fn reach_label(&mut self) {
        if let Some(&segment) = self.labels.get(&self.index) {
            self.code.jump_and_continue_at(segment);
            self.forget_registers();
        }
    }

    /// Ends the segment with a step that never leads to the next instruction.
    pub(super) fn depart(&mut self, flow: Flow, inputs: &[Value], targets: &[usize]) {
        self.code.depart(flow, inputs, targets);
        self.forget_registers();
    }

    fn pause_for(&mut self, flow: Flow, inputs: &[Value]) {
        self.code.pause_for(flow, inputs, &[]);
        self.forget_registers();
    }

    pub(super) fn control(&mut self, instruction: &Instruction) -> Option<()> {
        match self.listing.sequences.get(&self.index) {
            Some(Step::Prepares) => return Some(()),
            Some(&Step::Ends {
                pair,
                target,
                literal,
                carries,
            }) => {
                let address = self
                    .address_of(literal, target)
                    .unwrap_or(self.number(target));
                self.set_pair(pair.into(), address);
                let carry = self.number(u64::from(carries).wrapping_neg());
                self.set_condition(carry);
                return Some(());
            }
            _ => {}
        }
        let first = instruction.sources.first();
        match instruction.name {
            _ if is_wait(instruction) => {}
            name if let Some(condition) = name.strip_prefix("s_cbranch_") => {
                self.branch(condition)?
            }
            "s_branch" => self.jump()?,
            "s_setpc_b64" if self.jump().is_some() => {}
            "s_setpc_b64" => {
                if first?.location != Location::Scalar(RETURN_ADDRESS) {
                    let callee = self.read_wide(first?);
                    self.pause_for(Flow::Call, &[callee]);
                }
                self.depart(Flow::Return, &[], &[]);
            }
            "s_swappc_b64" => {
                let callee = self.read_wide(first?);
                self.call(callee, instruction.results.first()?);
            }
            "s_call_b64" => {
                let place = self.listing.addresses[self.index];
                let callee = self.address_of(place, instruction.target(place)?)?;
                self.call(callee, instruction.results.first()?);
            }
            "s_endpgm" | "s_endpgm_saved" => self.depart(Flow::Exit, &[], &[]),
            "s_barrier" => {
                let zero = self.number(0);
                self.pause_for(Flow::Barrier(Barrier::Sync, Alignment::Aligned), &[zero; 2]);
            }
            "s_sleep" => self.code.perform(Kind::Sleep, &[]),
            "s_trap" if first?.constant()? & 0xff == DEBUG_TRAP => {}
            "s_trap" => {
                self.code.perform(Kind::Trap, &[]);
                self.depart(Flow::Exit, &[], &[]);
            }
            _ => return None,
        }
        Some(())
    }

    fn destination(&self) -> Option<usize> {
        let instruction = self.listing.destination(self.index)?;
        self.labels.get(&instruction).copied()
    }

    fn jump(&mut self) -> Option<()> {
        let target = self.destination()?;
        self.depart(Flow::Jump, &[], &[target]);
        Some(())
    }

    fn branch(&mut self, condition: &str) -> Option<()> {
        let target = self.destination()?;
        let (int, value) = match condition {
            "scc0" | "scc1" => (Integer::U32, self.word(SCC)),
            "vccz" | "vccnz" => (self.mask_type(), self.mask_at(VCC)),
            "execz" | "execnz" => (self.mask_type(), self.exec()),
            // No debugger is attached.
            _ => return condition.starts_with("cdbg").then_some(()),
        };
        let if_nonzero = condition.ends_with("nz") || condition.ends_with('1');
        let flow = Flow::Branch(Comparison::of(Test::Equal, int).negated_if(if_nonzero));
        let (inputs, next) = ([value, self.number(0)], self.code.new_segment());
        (self.code).end(Ending::new(flow, &inputs, &[], &[target, next]), next);
        self.forget_registers();
        Some(())
    }

    /// The IR keeps its own stack of calls, so the return address only has to look like one.
    fn call(&mut self, callee: Value, link: &Operand) {
        let following = self.number(self.listing.addresses[self.index] + 4);
        self.write_wide(link, following);
        self.pause_for(Flow::Call, &[callee]);
        let pointer = self.word(STACK_POINTER);
        let top = match self.object.has_scratch_buffer {
            true => self.for_each_lane(pointer),
            false => pointer,
        };
        self.code.perform(Kind::Pop, &[top]);
    }

    /// Where an address of the image has been loaded. The instruction holds it at `place`.
    fn address_of(&mut self, place: u64, target: u64) -> Option<Value> {
        let (symbol, addend) = self.object.symbols.resolve(place, target)?;
        if let Symbol::Function(id) = symbol {
            self.code.body.callees.push(id);
        }
        let generic = true;
        let start = self.constant(Constant::Address { symbol, generic });
        Some(match addend {
            0 => start,
            _ => self.compute_with(Operation::Add, start, addend as u64),
        })
    }
}
