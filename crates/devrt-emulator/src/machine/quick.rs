//! The two commonest accesses, with the least work: a whole tile to neighbouring elements, and all
//! active lanes to one element. Each gives up, having done nothing, at anything unusual.
//!
//! Only with `TELLS` do they serve observers that want accesses, so that other runs need not ask.

use devrt_simt::{Line, Scalar};

use super::active::Machine;
use super::element::Element;
use super::prefetch::fetch_ahead;
use super::storage::Operands;
use crate::observe::Action;
use crate::value::{TILE, TileMask, last_lane};

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn load_quickly<T: Scalar, const TELLS: bool>(
        &mut self,
        op: &Operands,
        element: &Element,
    ) -> Option<()> {
        let line = self.address_line(op, element)?;
        if line.step == 0 && self.may_overwrite(op.output) {
            let host = self.place_quickly::<T, TELLS>(op, element, Action::Read, line)?;
            // SAFETY: `place_quickly` gives the place of an aligned element.
            let value = unsafe { host.read_volatile() }.bits();
            match self.single_lane() {
                Some(_) => self.output(op.output).set_line(Line::uniform(value)),
                None => self.output(op.output).set_splat(value),
            }
        } else {
            self.is_contiguous::<T>(line).then_some(())?;
            let host = self.place_quickly::<[T; TILE], TELLS>(op, element, Action::Read, line)?;
            // SAFETY: `place_quickly` gives the place of an aligned element for each lane.
            unsafe { self.output(op.output).new_row().load(host.cast::<T>()) };
        }
        Some(())
    }

    /// Stores the op's third input.
    #[inline(always)]
    pub fn store_quickly<T: Scalar, const TELLS: bool>(
        &mut self,
        op: &Operands,
        element: &Element,
    ) -> Option<()> {
        let (line, source) = (self.address_line(op, element)?, op.inputs[2]);
        if line.step == 0 {
            let host = self.place_quickly::<T, TELLS>(op, element, Action::Write, line)?;
            let value = T::read(self.values(source).lane(last_lane(self.active)));
            // SAFETY: `place_quickly` gives the place of an aligned, writable element.
            unsafe { host.write_volatile(value) };
        } else {
            let form = self.values(source).form();
            (self.is_contiguous::<T>(line) && (form.is_uniform() || form.has_row()))
                .then_some(())?;
            let host = self.place_quickly::<[T; TILE], TELLS>(op, element, Action::Write, line)?;
            let source = self.values(source);
            if form.is_uniform() {
                // SAFETY: `place_quickly` gives the place of as many aligned, writable elements.
                unsafe { host.write([T::read(source.line().first); TILE]) };
            } else {
                // SAFETY: as above.
                unsafe { source.row().store(host.cast::<T>()) };
            }
        }
        self.poll.note_progress();
        Some(())
    }

    #[inline(always)]
    fn is_contiguous<T>(&self, line: Line) -> bool {
        line.step == size_of::<T>() as u64 && self.active == TileMask::MAX
    }

    /// Checks and counts an access to a `T`, which is all that the active lanes touch.
    #[inline(always)]
    fn place_quickly<T, const TELLS: bool>(
        &mut self,
        op: &Operands,
        element: &Element,
        action: Action,
        line: Line,
    ) -> Option<*mut T> {
        let address = line.first;
        let (bytes, is_tile) = (size_of::<T>() as u64, size_of::<T>() >= TILE);
        // Neighbouring lanes that move whole vectors are further apart than this.
        let is_aligned =
            address & (element.align - 1) == 0 && (!is_tile || element.align == element.size);
        let is_followed = if TELLS {
            self.block.watch.is_some()
        } else {
            self.is_followed
        };
        (is_aligned && !is_followed).then_some(())?;
        let (host, region) = if self.worker.layout.is_shared(address) {
            (!element.global_only && !self.block.shared.tracks_writes()).then_some(())?;
            let window = self.block.shared.prepared_window(address)?;
            (window.locate(address, bytes)?, window.region)
        } else {
            let window = self.worker.cache.recent(op.instruction)?;
            (action == Action::Read || window.writable).then_some(())?;
            let host = window.locate(address, bytes)?;
            if is_tile {
                fetch_ahead(
                    window,
                    address,
                    bytes / TILE as u64,
                    self.worker.grid_threads,
                );
            }
            (host, window.region)
        };
        let lanes = if is_tile { TileMask::MAX } else { self.active };
        match TELLS {
            true => self.tell_access(op, element, region, lanes, Some(line)),
            false => self.add_to_totals(&Element { action, ..*element }, region, lanes),
        }
        Some(host.cast())
    }
}
