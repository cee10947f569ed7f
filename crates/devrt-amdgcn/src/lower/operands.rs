//! Reads sources and writes results, as whole registers: parts and modifiers are the caller's.

use devrt_simt::{Constant, Integer, Kind, Lanes, Operation, Query, Register, Value, low_bits};

use super::Lowering;
use super::registers::{VCC, VECTORS, number_of};
use super::values::Definition;
use crate::decode::{Location, Operand, Special};

impl Lowering<'_> {
    /// Its first 32 bits, with anything above them.
    pub(super) fn read(&mut self, operand: &Operand) -> Value {
        match number_of(operand.location) {
            Some(number) => self.word(number),
            None => self.unnamed(operand.location),
        }
    }

    pub(super) fn read_wide(&mut self, operand: &Operand) -> Value {
        match number_of(operand.location) {
            Some(number) => self.pair(number),
            None => self.unnamed(operand.location),
        }
    }

    /// One register or two, as it has.
    pub(super) fn read_whole(&mut self, operand: &Operand) -> Value {
        match operand.registers {
            2 => self.read_wide(operand),
            _ => self.read(operand),
        }
    }

    /// Each lane's own bit, as a predicate.
    pub(super) fn read_mask(&mut self, operand: &Operand) -> Value {
        let mask = self.read_whole(operand);
        match self.definitions.of(mask) {
            Some(Definition::Ballot(predicate)) if self.registers.is_current(mask) => predicate,
            _ => self.code.fetch(Kind::Lanes(Lanes::OwnBit), &[mask]),
        }
    }

    pub(super) fn write(&mut self, operand: &Operand, value: Value) {
        if let Some(number) = number_of(operand.location) {
            self.set_word(number, value);
        }
    }

    pub(super) fn write_wide(&mut self, operand: &Operand, value: Value) {
        if let Some(number) = number_of(operand.location) {
            self.set_pair(number, value);
        }
    }

    pub(super) fn write_whole(&mut self, operand: &Operand, value: Value) {
        match operand.registers {
            2 => self.write_wide(operand, value),
            _ => self.write(operand, value),
        }
    }

    /// Inactive lanes get a zero. A result that is EXEC must be an instruction's last.
    pub(super) fn write_mask(&mut self, operand: &Operand, predicate: Value) {
        let mask = self.code.fetch(Kind::Lanes(Lanes::Ballot), &[predicate]);
        self.definitions.note(mask, Definition::Ballot(predicate));
        self.write_whole(operand, mask);
    }

    /// Each lane's number in its wave.
    pub(super) fn lane(&mut self) -> Value {
        self.query(Query::Lane)
    }

    /// As a scalar: the word that an operand has in one lane, active or not.
    pub(super) fn read_lane(&mut self, operand: &Operand, lane: Value) -> Value {
        let source = self.in_all_lanes(operand);
        self.code.fetch(Kind::Lanes(Lanes::Read), &[source, lane])
    }

    /// The same for the first active lane, or for lane 0 if there is none.
    pub(super) fn first_lane(&mut self, operand: &Operand) -> Value {
        let source = self.in_all_lanes(operand);
        self.code.fetch(Kind::Lanes(Lanes::ReadFirst), &[source])
    }

    /// For each lane: the word that an operand has in the lane that it names, active or not.
    pub(super) fn gather(&mut self, operand: &Operand, lane: Value) -> Value {
        let source = self.in_all_lanes(operand);
        self.code.fetch(Kind::Lanes(Lanes::Gather), &[source, lane])
    }

    /// For each lane: whether the lane that it names is active.
    pub(super) fn is_active(&mut self, lane: Value) -> Value {
        let lane = self.compute_with(Operation::And, lane, u64::from(self.lanes()) - 1);
        let exec = self.exec();
        let shifted = self.compute(Operation::ShiftRight(Integer::U64), &[exec, lane]);
        let bit = self.compute_with(Operation::And, shifted, 1);
        self.is_nonzero(Integer::U32, bit)
    }

    /// Sets one lane of a vector register, active or not, to a scalar.
    pub(super) fn write_lane(&mut self, operand: &Operand, value: Value, lane: Value) {
        if let Some(number) = number_of(operand.location) {
            self.set_lane(number, value, lane);
        }
    }

    /// Only a register itself holds something in inactive lanes.
    fn in_all_lanes(&mut self, operand: &Operand) -> Value {
        match number_of(operand.location) {
            Some(number @ VECTORS..) => Register(number).into(),
            _ => self.read(operand),
        }
    }

    /// The integer that has a bit for each lane.
    pub(super) fn mask_type(&self) -> Integer {
        Integer::new(self.lanes(), false)
    }

    /// A source that is no register.
    fn unnamed(&mut self, location: Location) -> Value {
        let special = match location {
            Location::Special(special) => special,
            Location::Constant(bits) => return self.number(bits),
            _ => return self.number(0),
        };
        let aperture = |this: &mut Self, start, offset| {
            let start = this.constant(start);
            this.compute_with(Operation::Add, start, offset)
        };
        let predicate = match special {
            Special::SharedBase => return self.constant(Constant::SharedStart),
            Special::PrivateBase => return self.constant(Constant::ScratchStart),
            Special::SharedLimit => return aperture(self, Constant::SharedStart, low_bits(32)),
            Special::PrivateLimit => return aperture(self, Constant::ScratchStart, low_bits(32)),
            Special::VccIsZero => {
                let mask = self.mask_at(VCC);
                self.equals(self.mask_type(), mask, 0)
            }
            Special::ExecIsZero => {
                let mask = self.exec();
                self.equals(self.mask_type(), mask, 0)
            }
            Special::Scc => self.condition(),
            // An instruction that has one of these is refused.
            Special::ExitingWave | Special::LdsDirect => self.number(0),
        };
        self.compute_with(Operation::And, predicate, 1)
    }
}
