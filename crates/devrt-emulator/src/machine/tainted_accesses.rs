//! Follows undefined bits between registers and memory.
//!
//! Invariant: each method comes before its op. If that needs the turn the method takes it first, so
//! that it is never done twice.

use devrt_simt::{Integer, Operation, Order, Undefined, Update};

use super::active::Machine;
use super::element::Element;
use super::stop::Outcome;
use super::storage::{Operands, Slot};
use crate::extent::Region;
use crate::memory::{History, Taint};
use crate::unwritten::Use;
use crate::value::{Row, lanes_of};

const WHOLE: u64 = u64::MAX;

impl Machine<'_, '_> {
    #[inline(always)]
    fn check_address(&mut self, op: &Operands, element: &Element) -> Outcome {
        if element.access.order != Order::Plain {
            self.take_turn_for(op, element)?;
        }
        self.check_use(op, (0, WHOLE), Use::Address);
        if let Some(scale) = element.access.scale {
            self.check_use(op, (1, scale.index.mask()), Use::Address);
        }
        Ok(())
    }

    pub fn follow_load(&mut self, op: &Operands, element: &Element) -> Outcome {
        self.check_address(op, element)?;
        if self.reads_defined(op, element) {
            self.clear_taint(op.output, self.active);
            return Ok(());
        }
        self.list_addresses(op, element);
        let (mut rest, addresses) = (self.active, self.worker.addresses);
        let extend = Operation::Extend(integer(element));
        while rest != 0 {
            let (mut taint, lanes) = self.read_taint(op, (rest, &addresses), element.size);
            if element.access.signed {
                taint.undefined = extend.undefined([0; 4], first(taint.undefined));
            }
            self.set_taint(op.output, lanes, taint);
            rest &= !lanes;
        }
        Ok(())
    }

    /// The op's third input is stored.
    pub fn follow_store(&mut self, op: &Operands, element: &Element) -> Outcome {
        self.check_address(op, element)?;
        if self.tainted_lanes(&op.inputs[2..3]) == 0 {
            self.define(op, element);
            return Ok(());
        }
        self.list_addresses(op, element);
        let (mut rest, addresses, size) = (self.active, self.worker.addresses, element.size);
        while rest != 0 {
            let (taint, mut lanes) = self.first_taint(op.inputs[2], rest);
            match taint.undefined.bits & integer(element).mask() {
                0 => self.define_listed(op, lanes, size),
                _ => lanes = self.write_taint(op, (lanes, &addresses), size, (taint, WHOLE)),
            }
            rest &= !lanes;
        }
        Ok(())
    }

    /// On an element of up to 8 bytes.
    pub fn follow_update(&mut self, op: &Operands, element: &Element, update: Update) -> Outcome {
        self.check_address(op, element)?;
        let (int, size, addresses) = (integer(element), element.size, self.worker.addresses);
        // What the lanes so far will have left at each address.
        let mut left = Vec::<(u64, u64)>::new();
        for lane in lanes_of(self.active) {
            let address = addresses[lane];
            let Some((before, region)) = self.peek(op, element, lane, address) else {
                break;
            };
            let old = left
                .iter()
                .rfind(|it| it.0 == address)
                .map_or(before, |it| it.1);
            let [b, c] = [2, 3].map(|input| self.values(op.inputs[input]).lane(lane));
            left.push((
                address,
                update.apply(int, old, [b, c], region == Region::Global),
            ));

            let (mut found, _) = self.read_taint(op, (1 << lane, &addresses), size);
            let mut operand = self.taint(op.inputs[2], lane);
            operand.undefined = operand.undefined.within(int.mask());
            let (new, kept) = match update {
                Update::Exchange => (operand, 0),
                Update::CompareExchange => {
                    if operand.undefined.bits != 0 {
                        found.history = History::Swapped;
                    }
                    let new = self.taint(op.inputs[3], lane);
                    match (old ^ b) & int.mask() {
                        0 => (new, operand.undefined.copied() & new.undefined.copied()),
                        _ => (found, WHOLE),
                    }
                }
                _ => {
                    let new = updated(update, [old, b], [found, operand]);
                    (new, found.undefined.copied() & new.undefined.copied())
                }
            };
            // Another block may be storing in the bytes beside those that the atomic is meant for.
            self.write_taint(op, (1 << lane, &addresses), size, (new, !kept));
            self.set_taint(op.output, 1 << lane, found);
        }
        Ok(())
    }

    /// An atomic on 16 bytes is not followed: all that it touches becomes defined.
    pub fn follow_wide(&mut self, op: &Operands, element: &Element, outputs: [Slot; 2]) -> Outcome {
        self.check_address(op, element)?;
        self.define(op, element);
        for output in outputs {
            self.clear_taint(output, self.active);
        }
        Ok(())
    }

    /// See [`Kind::Transfer`](devrt_simt::Kind::Transfer).
    pub fn follow_transfer(&mut self, op: &Operands, size: u8) {
        self.check_use(op, (0, WHOLE), Use::Address);
        self.check_use(op, (1, WHOLE), Use::Address);
        for lane in lanes_of(self.active) {
            let [to, from, valid] = [0, 1, 2].map(|input| self.values(op.inputs[input]).lane(lane));
            for index in 0..u64::from(size) {
                let taint = match index < valid & Integer::U32.mask() {
                    true => self.taint_at(op, lane, from.wrapping_add(index), 1),
                    false => Taint::CLEAN,
                };
                let place = Row::splat(to.wrapping_add(index));
                self.write_taint(op, (1 << lane, &place), 1, (taint, WHOLE));
            }
        }
    }

    /// For bytes that `printf` has read.
    pub(super) fn check_printed(&mut self, op: &Operands, lane: usize, address: u64, bytes: usize) {
        if self.worker.context.image.memory.follows_unwritten {
            let taint = self.taint_at(op, lane, address, bytes as u64);
            self.tell_use(op, 1 << lane, taint, Use::Print);
        }
    }

    fn taint_at(&mut self, op: &Operands, lane: usize, address: u64, size: u64) -> Taint {
        self.read_taint(op, (1 << lane, &Row::splat(address)), size)
            .0
    }

    /// What an atomic will find, unless it will be refused.
    fn peek(
        &mut self,
        op: &Operands,
        element: &Element,
        lane: usize,
        address: u64,
    ) -> Option<(u64, Region)> {
        address.is_multiple_of(element.size).then_some(())?;
        let window = self.window(op, element, lane, address)?;
        let host = window.locate(
            address,
            if element.may_overhang {
                1
            } else {
                element.size
            },
        )?;
        // SAFETY: the element is in the window, or is aligned and starts there; memory is held in
        // whole words.
        let byte = |index| u64::from(unsafe { host.add(index).read_volatile() }) << (8 * index);
        Some(((0..element.size as usize).map(byte).sum(), window.region))
    }
}

fn integer(element: &Element) -> Integer {
    Integer::new(8 * element.size as u32, element.access.signed)
}

fn first(undefined: Undefined) -> [Undefined; 4] {
    [undefined, Undefined::NONE, Undefined::NONE, Undefined::NONE]
}

/// Of the value that an atomic computes from the old one and its operand.
fn updated(update: Update, [old, b]: [u64; 2], [found, operand]: [Taint; 2]) -> Taint {
    let operation = match update {
        Update::Add => Operation::Add,
        Update::And => Operation::And,
        Update::Or => Operation::Or,
        Update::Xor => Operation::Xor,
        _ if found.is_clean() => return operand.spread(WHOLE),
        _ => return found.spread(WHOLE),
    };
    let inputs = [found, operand, Taint::CLEAN, Taint::CLEAN];
    Taint::after(operation, [old, b, 0, 0], inputs)
}
