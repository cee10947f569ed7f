//! Reads and writes the taints of elements of up to 8 bytes, at the listed addresses.
//!
//! Unoptimised code passes half-written words around all the time, so lanes that are alike are taken
//! together. Each method deals with the first of the lanes that it is given and with any number of
//! the others, and says with which.

use std::ops::Range;

use devrt_simt::Line;

use super::active::Machine;
use super::storage::Operands;
use crate::layout::{self, STACK_WINDOW};
use crate::memory::{Blame, Byte, Taint};
use crate::unwritten::{Holder, Tag, Use};
use crate::value::{Row, TileMask, first_lane, lanes_of, with_vectors};

impl Machine<'_, '_> {
    /// The lanes that it deals with all have the taint that it gives.
    pub(super) fn read_taint(
        &mut self,
        op: &Operands,
        (lanes, listed): (TileMask, &Row),
        size: u64,
    ) -> (Taint, TileMask) {
        let (address, mut alike) = (listed[first_lane(lanes)], lanes & lanes.wrapping_neg());
        let (bytes, mut blank) = (&mut [Byte::DEFINED; 8][..size as usize], 0);
        if !address.is_multiple_of(size) {
            let bytes = address..address.saturating_add(size);
            return (self.read_unaligned_taint(op, alike, bytes), alike);
        } else if self.worker.layout.is_stack(address) {
            let (level, offset) = self.level_with_first(lanes, listed, size);
            alike = self.stack().shadow.read(level, offset, bytes);
        } else if let Some((Some(shadow), addresses)) = self.shadow(op, address) {
            let fits = |address: &u64| addresses.contains(address) && address & (size - 1) == 0;
            let near = lanes_of(lanes).map(|lane| listed[lane]).take_while(fits);
            let count = shadow.read(near.map(|address| address - addresses.start), bytes);
            alike = lanes_of(lanes)
                .take(count)
                .fold(0, |all, lane| all | 1 << lane);
            blank = shadow.blank_at(address - addresses.start);
        }
        let first_read = || {
            self.ask_for_tag(op, alike, address)
                .map(|tag| Blame { tag, blank })
        };
        (Taint::of_bytes(bytes, first_read), alike)
    }

    fn ask_for_tag(&mut self, op: &Operands, lanes: TileMask, address: u64) -> Option<Tag> {
        let site = self.site_in_source(op, lanes);
        let worker = &mut *self.worker;
        let holder = if worker.layout.is_stack(address) {
            Holder::Stack
        } else if worker.layout.is_shared(address) {
            Holder::Shared(&worker.context.image.shared[layout::shared_variable(address)].name)
        } else {
            Holder::Allocation(&worker.cache.allocation(address, op.instruction)?.extent)
        };
        let mut observers = worker.observers.iter_mut();
        observers.find_map(|it| it.read_unwritten(&site, address, holder))
    }

    /// Only the bytes that have a bit in `written` change.
    pub(super) fn write_taint(
        &mut self,
        op: &Operands,
        (lanes, listed): (TileMask, &Row),
        size: u64,
        (taint, written): (Taint, u64),
    ) -> TileMask {
        let (address, first) = (listed[first_lane(lanes)], lanes & lanes.wrapping_neg());
        if !address.is_multiple_of(size) {
            self.write_unaligned_taint(op, (first, address..address.saturating_add(size)), taint);
            return first;
        }
        let pieces = |number, write: &mut dyn FnMut(u64, &[Byte])| {
            let bytes = &taint.to_bytes(size, number)[..size as usize];
            if written == u64::MAX {
                return write(0, bytes);
            }
            for index in (0..bytes.len()).filter(|index| written >> (8 * index) & 0xff != 0) {
                write(index as u64, &bytes[index..=index]);
            }
        };
        if self.worker.layout.is_stack(address) {
            let (level, offset) = self.level_with_first(lanes, listed, size);
            let shadow = &mut self.stack().shadow;
            pieces(0, &mut |at, bytes| shadow.write(level, offset + at, bytes));
            return level;
        }
        if let Some((Some(shadow), addresses)) = self.shadow(op, address) {
            let fits = |address: u64| addresses.contains(&address) && address & (size - 1) == 0;
            let near = lanes & listed.lanes_where(fits);
            pieces(shadow.number(), &mut |at, bytes| {
                let offset = |lane| listed[lane] - addresses.start + at;
                shadow.write(lanes_of(near).map(offset), bytes)
            });
            return near;
        }
        let window = self.worker.cache.window(address, op.instruction);
        if window.is_some_and(|window| window.on_host) {
            let mut bytes = taint.to_bytes(size, 0).into_iter().take(size as usize);
            if let Some((_, dependence)) = bytes.find_map(Byte::mistake) {
                self.tell_use(op, first, taint, Use::Result(dependence));
            }
        }
        first
    }

    /// Those of `lanes` that are as far into their stacks as the first is, and how far that is.
    fn level_with_first(&mut self, lanes: TileMask, listed: &Row, size: u64) -> (TileMask, u64) {
        let (first, stack) = (first_lane(lanes), self.stack());
        let (offset, step) = (listed[first] % STACK_WINDOW, stack.step);
        stack.reach(offset + size);
        let start = listed[first].wrapping_sub(first as u64 * step);
        let level = with_vectors(
            #[inline(always)]
            || lanes & !listed.misses(Line::new(start, step)),
        );
        (level, offset)
    }

    /// For one lane, byte by byte.
    #[cold]
    fn read_unaligned_taint(&mut self, op: &Operands, lane: TileMask, bytes: Range<u64>) -> Taint {
        let mut whole = Taint::CLEAN;
        for (index, address) in bytes.enumerate() {
            let (byte, _) = self.read_taint(op, (lane, &Row::splat(address)), 1);
            if whole.is_clean() {
                whole.blame = byte.blame;
            }
            whole.undefined.bits |= byte.undefined.bits << (8 * index);
            whole.undefined.computed |= byte.undefined.computed << (8 * index);
        }
        whole
    }

    #[cold]
    fn write_unaligned_taint(
        &mut self,
        op: &Operands,
        (lane, bytes): (TileMask, Range<u64>),
        mut taint: Taint,
    ) {
        for address in bytes {
            self.write_taint(op, (lane, &Row::splat(address)), 1, (taint, u64::MAX));
            taint.undefined.bits >>= 8;
            taint.undefined.computed >>= 8;
        }
    }
}
