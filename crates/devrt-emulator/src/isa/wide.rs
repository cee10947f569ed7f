//! Registers of 128 bits, which only `mov`, `ld`, `st` and `atom` can use. Each is two rows.

use std::sync::{Mutex, PoisonError};

use devrt_ptx::{Operand, Type};

use super::Decoder;
use super::memory::{Transfer, take_turn_for};
use crate::code::{Handler, Slot};
use crate::exec::{Access, Action};

/// The host has no portable atomics of this size, so these exclude only each other.
static WIDE_ATOMICS: Mutex<()> = Mutex::new(());

impl Decoder<'_> {
    pub(super) fn wide(&mut self, opcode: &str) -> Option<()> {
        if opcode == "mov" {
            self.modifiers.take("b128");
            let [to, from] = self.operands else {
                return None;
            };
            let values = self.halves(from)?.map(|half| self.code.snapshot(half));
            return self.assign_halves(to, values);
        }
        let operation = self.modifiers.take_any(&["cas", "exch"]);
        let transfer = Transfer {
            ty: Type::B64,
            elements: 2,
            ..self.transfer().filter(|it| it.elements == 1)?
        };
        match (opcode, operation, self.operands) {
            ("ld", None, [to, place]) => {
                let registers = self
                    .halves(to)
                    .filter(|_| matches!(to, Operand::Register(_)))?;
                self.load_into(&registers, place, &transfer)
            }
            ("st", None, [place, from]) => {
                let values = self.halves(from)?;
                self.store_from(&values.map(Some), place, &transfer)
            }
            ("atom", Some("exch"), [to, place, new]) => {
                self.exchange(to, place, None, new, &transfer)
            }
            ("atom", Some("cas"), [to, place, expected, new]) => {
                self.exchange(to, place, Some(expected), new, &transfer)
            }
            _ => None,
        }
    }

    /// The low and the high half of a wide register, or of `{low, high}`.
    fn halves(&mut self, operand: &Operand) -> Option<[Slot; 2]> {
        match operand {
            Operand::Register(id) => {
                let high = *self
                    .upper_halves
                    .entry(*id)
                    .or_insert_with(|| self.code.temporary());
                Some([Slot::register(id.0), high])
            }
            Operand::Vector(parts) if parts.len() == 2 => Some([
                self.source(&parts[0], Type::B64)?,
                self.source(&parts[1], Type::B64)?,
            ]),
            _ => None,
        }
    }

    fn assign_halves(&mut self, to: &Operand, [low, high]: [Slot; 2]) -> Option<()> {
        let registers = match to {
            Operand::Vector(parts) if parts.len() == 2 => {
                [self.destination(&parts[0])?, self.destination(&parts[1])?]
            }
            Operand::Register(_) => self.halves(to)?,
            _ => return None,
        };
        self.code.assign(registers[1], high);
        self.code.assign(registers[0], low);
        Some(())
    }

    /// An op has four inputs and one output, so a fifth and a second go through the scratch row.
    fn exchange(
        &mut self,
        to: &Operand,
        place: &Operand,
        expected: Option<&Operand>,
        new: &Operand,
        transfer: &Transfer,
    ) -> Option<()> {
        let address = self.address(place, transfer.space)?;
        let access = Access {
            size: 16,
            ..transfer.access(Action::Atomic, address, 0)
        };
        let (new, is_conditional) = (self.halves(new)?, expected.is_some());
        let expected = expected.map_or(Some(new), |expected| self.halves(expected))?;
        let stage: Handler = Box::new(move |lanes, op| {
            take_turn_for(lanes, op.inputs[0], &access)?;
            *lanes.row_mut(Slot::SCRATCH) = *lanes.row(op.inputs[1]);
            Ok(())
        });
        let exchange: Handler = Box::new(move |lanes, op| {
            let _alone = WIDE_ATOMICS.lock().unwrap_or_else(PoisonError::into_inner);
            lanes.each_element(op, &access, |lanes, lane, host, _| {
                let [_, new_low, new_high, expected_low] = lanes.inputs(op, lane);
                let (host, new) = (host.cast::<[u64; 2]>(), [new_low, new_high]);
                // SAFETY: `each_element` gives the place of 16 aligned, writable bytes.
                let old = unsafe { host.read_volatile() };
                if old != new
                    && (!is_conditional || old == [expected_low, lanes.row(Slot::SCRATCH)[lane]])
                {
                    // SAFETY: as above.
                    unsafe { host.write_volatile(new) };
                    lanes.publish();
                    lanes.note_outside_influence();
                }
                lanes.poll.observe(old[0] ^ old[1].rotate_left(1));
                [
                    lanes.row_mut(op.output)[lane],
                    lanes.row_mut(Slot::SCRATCH)[lane],
                ] = old;
            })
        });
        let unstage: Handler = Box::new(|lanes, op| {
            lanes.generate_singly(op.output, |lanes, lane| lanes.row(Slot::SCRATCH)[lane]);
            Ok(())
        });
        self.code.perform(stage, &[address.base, expected[1]]);
        let low = self
            .code
            .fetch(exchange, &[address.base, new[0], new[1], expected[0]]);
        let high = self.code.fetch(unstage, &[]);
        self.assign_halves(to, [low, high])
    }
}
