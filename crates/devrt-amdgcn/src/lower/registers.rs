//! The machine's registers as those of the IR's file, and what each is known to hold.
//!
//! EXEC has no register: it is the IR's active lanes.

use devrt_simt::{Kind, Lanes, Operation, Query, Register, RegisterFile, Value};

use super::Lowering;
use super::values::Definition;
use crate::decode::{self, Location};

pub const VCC: u32 = decode::VCC as u32;
pub const M0: u32 = decode::M0 as u32;
pub const EXEC: u32 = decode::EXEC as u32;
/// All ones or zero.
pub const SCC: u32 = 128;
pub const MODE: u32 = 129;
/// That of `v0`.
pub const VECTORS: u32 = 130;
pub const ACCUMULATORS: u32 = VECTORS + 256;
const COUNT: u32 = ACCUMULATORS + 256;

pub fn file() -> RegisterFile {
    RegisterFile {
        scalars: VECTORS,
        vectors: COUNT - VECTORS,
        unpassed: [SCC, VCC, VCC + 1].map(Register).into(),
    }
}

/// The file's number for a location that is a register.
pub fn number_of(location: Location) -> Option<u32> {
    match location {
        Location::Scalar(number) => Some(number.into()),
        Location::Vector(number) => Some(VECTORS + u32::from(number)),
        Location::Accumulator(number) => Some(ACCUMULATORS + u32::from(number)),
        _ => None,
    }
}

/// The value that each register was last read or written as.
pub struct Registers {
    /// With the time at which that was.
    held: Vec<Option<(Value, usize)>>,
    /// Time is counted in temporaries. These are when the segment began, and when EXEC last changed.
    segment_start: usize,
    lanes_start: usize,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            held: vec![None; COUNT as usize],
            segment_start: 0,
            lanes_start: 0,
        }
    }
}

impl Registers {
    fn held(&self, number: u32) -> Option<Value> {
        let (value, time) = (*self.held.get(number as usize)?)?;
        let start = match number < VECTORS {
            true => self.segment_start,
            false => self.lanes_start,
        };
        (time >= start).then_some(value)
    }

    /// Whether a temporary was computed for the lanes that are active now.
    pub fn is_current(&self, value: Value) -> bool {
        value
            .register_index()
            .is_none_or(|time| time >= self.lanes_start)
    }
}

impl Lowering<'_> {
    /// Values last no longer than their segment.
    pub(super) fn forget_registers(&mut self) {
        self.forget_lanes();
        self.registers.segment_start = self.registers.lanes_start;
    }

    fn forget_lanes(&mut self) {
        self.registers.lanes_start = self.code.temporary().index() + 1;
    }

    fn hold(&mut self, number: u32, value: Option<Value>) {
        if let Some(held) = self.registers.held.get_mut(number as usize) {
            *held = value.map(|value| (value, self.code.body.registers));
        }
    }

    /// Whether a register is part of the mask of active lanes.
    fn is_exec(&self, number: u32) -> bool {
        (EXEC..EXEC + self.lanes() / 32).contains(&number)
    }

    /// A register's 32 bits, with anything above them.
    pub(super) fn word(&mut self, number: u32) -> Value {
        if let Some(value) = self.registers.held(number) {
            return value;
        }
        if self.is_exec(number) {
            let mask = self.query(Query::ActiveLanes);
            return self.hold_exec(mask)[(number - EXEC) as usize];
        }
        let value = self.code.snapshot(Register(number).into());
        self.hold(number, Some(value));
        self.definitions.note(value, Definition::Read(number))
    }

    pub(super) fn pair(&mut self, first: u32) -> Value {
        let words = [self.word(first), self.word(first + 1)];
        self.compute(Operation::JoinWords, &words)
    }

    pub(super) fn set_word(&mut self, number: u32, value: Value) {
        if self.is_exec(number) {
            let mask = match (self.lanes(), number) {
                (32, _) => value,
                (_, EXEC) => {
                    let high = self.word(EXEC + 1);
                    self.compute(Operation::JoinWords, &[value, high])
                }
                _ => {
                    let low = self.word(EXEC);
                    self.compute(Operation::JoinWords, &[low, value])
                }
            };
            return self.set_exec(mask);
        }
        // Writing the low word again leaves the op that first computed it unused.
        if let Some(Definition::High { whole, low }) = self.definitions.of(value)
            && let Some(below) = number.checked_sub(1).filter(|&it| it != VECTORS - 1)
            && whole != low
            && !self.is_exec(below)
            && self.registers.held(below) == Some(low)
        {
            self.copy_to(below, whole);
        }
        self.copy_to(number, value);
    }

    pub(super) fn set_pair(&mut self, first: u32, value: Value) {
        if first == EXEC && self.lanes() == 64 {
            return self.set_exec(value);
        }
        let [low, high] = self.split(value);
        self.set_word(first, low);
        self.set_word(first + 1, high);
    }

    fn copy_to(&mut self, number: u32, value: Value) {
        (self.code).push(
            Kind::Compute(Operation::Copy),
            &[value],
            &[Register(number)],
        );
        self.hold(number, Some(value));
    }

    /// Sets one lane of a vector register, active or not.
    pub(super) fn set_lane(&mut self, number: u32, value: Value, lane: Value) {
        (self.code).push(
            Kind::Lanes(Lanes::Write),
            &[value, lane],
            &[Register(number)],
        );
        self.hold(number, None);
    }

    /// The mask of the active lanes. Its bits beyond the last lane may be anything.
    pub(super) fn exec(&mut self) -> Value {
        self.mask_at(EXEC)
    }

    /// The same for the mask in any scalar register, or pair of them.
    pub(super) fn mask_at(&mut self, first: u32) -> Value {
        match self.lanes() {
            32 => self.word(first),
            _ => self.pair(first),
        }
    }

    fn set_exec(&mut self, mask: Value) {
        self.code.perform(Kind::Lanes(Lanes::Activate), &[mask]);
        self.forget_lanes();
        self.hold_exec(mask);
    }

    /// Gives its words.
    fn hold_exec(&mut self, mask: Value) -> [Value; 2] {
        if self.lanes() == 32 {
            self.hold(EXEC, Some(mask));
            return [mask; 2];
        }
        let words = self.split(mask);
        self.hold(EXEC, Some(words[0]));
        self.hold(EXEC + 1, Some(words[1]));
        words
    }

    /// SCC, as a predicate.
    pub(super) fn condition(&mut self) -> Value {
        let word = self.word(SCC);
        match self.definitions.of(word) {
            Some(Definition::Read(SCC)) => self.is_nonzero(devrt_simt::Integer::U32, word),
            _ => word,
        }
    }

    pub(super) fn set_condition(&mut self, predicate: Value) {
        self.copy_to(SCC, predicate);
    }
}
