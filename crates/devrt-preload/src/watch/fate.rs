//! Tells whether the value that an instruction loads is used, or may be only copied.
//!
//! It reads on in the program's code, as far as the path is certain, and follows the value through
//! registers and the locals of unoptimised code. Compilers also load and compute ahead of a
//! condition and then mask the result, so arithmetic alone does not make a use.
//!
//! Invariant: whatever it does not understand counts as no use.

use std::ops::Range;

use iced_x86::{FlowControl, Instruction, InstructionInfo, InstructionInfoFactory};
use iced_x86::{Mnemonic, OpAccess, Register, UsedMemory};
use libc::{REG_RIP, ucontext_t};

use super::access::instruction_at;
use super::foresight::{Foresight, Peek};
use super::trap::register;

const MOST_INSTRUCTIONS: usize = 64;
const LONGEST_FORMAT: u64 = 256;

/// How mnemonics start, after the `v` and the `p` of vector instructions.
const ARITHMETIC: &str = "abs adc add cmp comis cvt dec div fmadd fmsub fnm idiv imul inc lea max min \
    mul neg round sbb set sqrt sub ucomis";
const MOVES: &str = "broadcast cdq cqo extr ins mov not sar shl shr shuf unpck xor";

#[derive(PartialEq)]
enum Effect {
    Moves,
    Computes,
    /// Such as a mask or a blend.
    MayDiscard,
}

/// Where the value is, or what has been made of it.
struct Trail<'a> {
    context: &'a ucontext_t,
    registers: Vec<Register>,
    /// As offsets from `rbp`.
    locals: Vec<Range<i64>>,
    is_in_flags: bool,
    is_computed: bool,
    first_use: Option<u64>,
    foresight: Foresight<'a>,
    /// Those that have been loaded with a constant, such as the mask of `fabs`.
    constants: Vec<Register>,
}

/// For the instruction that has trapped. It gives the first of this function's that computes with
/// the value, since the optimiser may leave a load without a line; or else the load.
pub fn find_use(context: &ucontext_t, peek: Peek) -> Option<u64> {
    let mut trail = Trail {
        context,
        registers: Vec::new(),
        locals: Vec::new(),
        is_in_flags: false,
        is_computed: false,
        first_use: None,
        foresight: Foresight::new(context),
        constants: Vec::new(),
    };
    let load = register(context, REG_RIP);
    leads_to_use(&mut trail, load, peek).then(|| trail.first_use.unwrap_or(load))
}

fn leads_to_use(trail: &mut Trail, load: u64, peek: Peek) -> bool {
    let (mut next, mut factory) = (load, InstructionInfoFactory::new());
    let mut has_just_called = false;
    for count in 0..MOST_INSTRUCTIONS {
        let instruction = instruction_at(next);
        next = instruction.next_ip();
        let target = instruction.near_branch_target();
        match instruction.flow_control() {
            FlowControl::Next if instruction.mnemonic() == Mnemonic::Endbr64 => continue,
            FlowControl::Next => {
                let info = factory.info(&instruction);
                if let Some(is_used) = trail.follow(&instruction, info, count == 0, peek) {
                    return is_used;
                }
            }
            FlowControl::UnconditionalBranch if target != 0 => next = target,
            FlowControl::Call if target != 0 => {
                trail.first_use.get_or_insert(load);
                (next, has_just_called) = (target, true);
                continue;
            }
            // The branch of a loop ends a round; another may yet discard the result.
            FlowControl::ConditionalBranch => {
                return trail.is_in_flags && instruction.rflags_read() != 0
                    || trail.is_computed && target < next;
            }
            FlowControl::Return => return trail.is_computed,
            // A function of another library.
            FlowControl::IndirectBranch if has_just_called => {
                let is_printed =
                    (trail.foresight.value(Register::RDI)).is_some_and(|it| is_format(it, peek));
                return trail.is_in_argument() && (trail.is_computed || is_printed);
            }
            _ => return false,
        }
        has_just_called = false;
    }
    false
}

impl Trail<'_> {
    /// Gives the answer, once there is one.
    fn follow(
        &mut self,
        instruction: &Instruction,
        info: &InstructionInfo,
        is_the_load: bool,
        peek: Peek,
    ) -> Option<bool> {
        let memory = info.used_memory();
        if (memory.iter()).any(|it| self.holds(it.base()) || self.holds(it.index())) {
            return Some(true);
        }
        let mut registers = info.used_registers().iter();
        let takes_flags = self.is_in_flags && instruction.rflags_read() != 0;
        let takes_value = is_the_load
            || takes_flags
            || registers.any(|it| reads(it.access()) && self.holds(it.register()))
            || (memory.iter()).any(|it| reads(it.access()) && self.is_in_local(it));
        let takes_value = takes_value && !sets_all_bits(instruction);
        if takes_value {
            let is_kept = self.is_kept(instruction, is_the_load, peek);
            match self.effect(instruction, takes_flags, is_kept) {
                Effect::Moves => {}
                Effect::Computes => {
                    self.is_computed = true;
                    self.first_use.get_or_insert(instruction.ip());
                }
                Effect::MayDiscard => return Some(false),
            }
        }
        if instruction.rflags_modified() != 0 {
            self.is_in_flags = takes_value;
        }
        let written = info
            .used_registers()
            .iter()
            .filter(|it| writes(it.access()));
        let written = Vec::from_iter(written.map(|it| it.register().full_register()));
        let stores = memory.iter().any(|it| writes(it.access()));
        self.foresight.pass(instruction, &written, stores, peek);
        for register in written {
            self.write(register, instruction, takes_value);
        }
        for store in memory.iter().filter(|it| writes(it.access())) {
            let local = local(store);
            if let Some(new) = &local {
                (self.locals).retain(|old| old.end <= new.start || new.end <= old.start);
            }
            // Optimised code keeps what it has no register for above `rsp`.
            if takes_value && self.is_computed && store.base() != Register::RSP {
                return Some(true);
            } else if takes_value && !self.is_computed {
                self.registers.clear();
                self.locals.extend(local);
            }
        }
        let is_lost = self.registers.is_empty() && self.locals.is_empty() && !self.is_in_flags;
        is_lost.then_some(false)
    }

    fn write(&mut self, register: Register, instruction: &Instruction, is_value: bool) {
        match register {
            Register::RBP => self.locals.clear(),
            // A push writes it too.
            Register::RSP => return,
            _ => {}
        }
        self.registers.retain(|&it| it != register);
        self.registers.extend(is_value.then_some(register));
        self.constants.retain(|&it| it != register);
        let is_constant = register.is_vector_register() && instruction.is_ip_rel_memory_operand();
        self.constants
            .extend((is_constant && !is_value).then_some(register));
    }

    fn effect(&self, instruction: &Instruction, takes_flags: bool, is_kept: bool) -> Effect {
        let name = format!("{:?}", instruction.mnemonic()).to_lowercase();
        let name = name.trim_start_matches('v').trim_start_matches('p');
        let is_among = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
        let has_constant =
            instruction.try_immediate(1).is_ok() || instruction.is_ip_rel_memory_operand();
        let has_local = instruction.memory_base() == Register::RBP;
        let is_with_itself = instruction.op0_register() == instruction.op1_register();
        match name {
            _ if instruction.op_mask() != Register::None => Effect::MayDiscard,
            _ if takes_flags || is_among(ARITHMETIC) => Effect::Computes,
            _ if is_among(MOVES) => Effect::Moves,
            "test" if has_constant || is_kept || is_with_itself => Effect::Computes,
            // They may be setting a bit-field.
            "and" | "or" if has_constant || has_local || is_kept => Effect::Moves,
            "and" | "andps" | "andpd" if has_constant || self.clears_signs(instruction) => {
                Effect::Moves
            }
            _ => Effect::MayDiscard,
        }
    }

    /// Whether an operand is the mask of `fabs`.
    fn clears_signs(&self, instruction: &Instruction) -> bool {
        // SAFETY: the kernel gives a handler either null or the state that it has saved.
        let Some(saved) = (unsafe { self.context.uc_mcontext.fpregs.as_ref() }) else {
            return false;
        };
        (0..instruction.op_count())
            .map(|index| instruction.op_register(index))
            .filter(|it| it.is_vector_register())
            .any(|it| match self.foresight.is_overwritten(it) {
                true => self.constants.contains(&it.full_register()),
                false => {
                    (saved._xmm.get(it.number())).is_some_and(|it| it.element[1] == i32::MAX as u32)
                }
            })
    }

    /// Whether it joins a condition on the value with another that leaves the outcome open.
    fn is_kept(&self, instruction: &Instruction, is_the_load: bool, peek: Peek) -> bool {
        let open = match instruction.mnemonic() {
            Mnemonic::Or => 0,
            Mnemonic::And | Mnemonic::Test => 1,
            _ => return false,
        };
        let holds = [0, 1].map(|index| self.holds(instruction.op_register(index)));
        let other = match holds {
            _ if is_the_load || !self.is_computed => return false,
            [true, false] => 1,
            [false, true] => 0,
            _ => return false,
        };
        self.foresight.operand(instruction, other, peek) == Some(open)
    }

    fn holds(&self, register: Register) -> bool {
        self.registers.contains(&register.full_register())
    }

    fn is_in_local(&self, load: &UsedMemory) -> bool {
        let is_within = |it: Range<i64>| {
            (self.locals.iter()).any(|local| local.start <= it.start && it.end <= local.end)
        };
        local(load).is_some_and(is_within)
    }

    fn is_in_argument(&self) -> bool {
        use Register::{R8, R9, RCX, RDI, RDX, RSI};
        self.registers.iter().any(|it| {
            [RDI, RSI, RDX, RCX, R8, R9].contains(it) || it.is_vector_register() && it.number() < 8
        })
    }
}

fn local(operand: &UsedMemory) -> Option<Range<i64>> {
    let start = operand.displacement() as i64;
    (operand.base() == Register::RBP && operand.index() == Register::None)
        .then(|| start..start + operand.memory_size().size() as i64)
}

/// By comparing a register with itself, whatever it holds.
fn sets_all_bits(instruction: &Instruction) -> bool {
    match instruction.mnemonic() {
        Mnemonic::Pcmpeqd => instruction.op0_register() == instruction.op1_register(),
        Mnemonic::Vpcmpeqd => instruction.op1_register() == instruction.op2_register(),
        _ => false,
    }
}

/// Whether there is text with a `%` in it, as for `printf`, whose name may not be bound yet.
fn is_format(address: u64, peek: Peek) -> bool {
    let words = (address..address.saturating_add(LONGEST_FORMAT)).step_by(8);
    let bytes = words.map_while(peek).flat_map(u64::to_le_bytes);
    let text = Vec::from_iter(bytes.take_while(|&byte| byte != 0));
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    text.iter().all(is_text) && text.split_last().is_some_and(|it| it.1.contains(&b'%'))
}

fn reads(access: OpAccess) -> bool {
    use OpAccess::{CondRead, CondWrite, Read, ReadCondWrite, ReadWrite};
    [Read, CondRead, CondWrite, ReadWrite, ReadCondWrite].contains(&access)
}

fn writes(access: OpAccess) -> bool {
    use OpAccess::{CondWrite, ReadCondWrite, ReadWrite, Write};
    [Write, CondWrite, ReadWrite, ReadCondWrite].contains(&access)
}
