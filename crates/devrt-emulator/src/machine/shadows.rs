//! Finds the shadow of the bytes that lanes access, to see that they are defined or to make them so.
//!
//! Invariant: an address that the access itself will refuse counts as defined here.

use std::ops::Range;

use devrt_simt::Line;

use super::active::Machine;
use super::element::Element;
use super::storage::Operands;
use crate::layout::STACK_WINDOW;
use crate::memory::Shadow;
use crate::value::{TileMask, first_lane, lanes_of, last_lane};

impl Machine<'_, '_> {
    /// A quick way to see that the active lanes access only defined bytes. It gives up at anything
    /// but a line in the allocation that the instruction used last.
    #[inline(always)]
    pub fn is_surely_defined(&self, op: &Operands, element: &Element) -> Option<()> {
        let line = self.address_line(op, element)?;
        let allocation = self.worker.cache.last_used(op.instruction)?;
        let window = allocation.window();
        let [first, last] = [line.first, line.last()].map(|it| it.wrapping_sub(window.start));
        (first.max(last) < window.size).then_some(())?;
        let is_defined = |it: &Shadow| it.is_whole() || it.is_defined_around(first, last);
        allocation
            .shadow
            .as_deref()
            .is_none_or(is_defined)
            .then_some(())
    }

    /// Whether all that the active lanes are about to read is defined.
    #[inline(always)]
    pub fn reads_defined(&mut self, op: &Operands, element: &Element) -> bool {
        self.visit::<false>(op, element)
    }

    /// For all that they are about to write.
    #[inline(always)]
    pub fn define(&mut self, op: &Operands, element: &Element) {
        self.visit::<true>(op, element);
    }

    /// The same for some lanes, whose addresses have been listed.
    pub(super) fn define_listed(&mut self, op: &Operands, lanes: TileMask, size: u64) {
        self.visit_listed::<true>(op, lanes, size);
    }

    /// After a push, whose output is the address of the new bytes.
    #[inline(always)]
    pub fn undefine_pushed(&mut self, op: &Operands) {
        let active = self.active;
        let (stack, addresses) = self.stack_and_values(op.output);
        let is_level = addresses.form().has_line() && stack.tops.form().is_uniform();
        for lane in lanes_of(active).take(if is_level { 1 } else { usize::MAX }) {
            let start = addresses.lane(lane) % STACK_WINDOW;
            let lanes = if is_level { active } else { 1 << lane };
            stack.shadow.push(lanes, start..stack.tops.lane(lane));
        }
    }

    #[inline(always)]
    fn visit<const DEFINES: bool>(&mut self, op: &Operands, element: &Element) -> bool {
        if let Some(line) = (self.address_line(op, element)).or_else(|| self.survey(op, element)) {
            if let Some(is_defined) = self.visit_line::<DEFINES>(op, line, element.size) {
                return is_defined;
            }
            self.list_addresses(op, element);
        }
        self.visit_listed::<DEFINES>(op, self.active, element.size)
    }

    /// `None` if the lanes must be taken one by one.
    #[inline(always)]
    fn visit_line<const DEFINES: bool>(
        &mut self,
        op: &Operands,
        line: Line,
        size: u64,
    ) -> Option<bool> {
        let active = self.active;
        let (first, last) = (line.at(first_lane(active)), line.at(last_lane(active)));
        if self.worker.layout.is_stack(first) {
            (line.step == self.stack().step || active.is_power_of_two()).then_some(())?;
            return Some(self.visit_stack::<DEFINES>(active, first, size));
        }
        let (shadow, addresses) = self.shadow(op, first)?;
        addresses.contains(&last).then_some(())?;
        let Some(shadow) = shadow.filter(|shadow| !shadow.is_whole()) else {
            return Some(true);
        };
        let at = |address: u64| address.wrapping_sub(addresses.start);
        let has_no_gap =
            (active >> first_lane(active)).wrapping_add(1) & active >> first_lane(active) == 0;
        Some(match line.step == 0 || line.step == size && has_no_gap {
            true => visit_bytes::<DEFINES>(shadow, at(first)..at(last) + size),
            false => lanes_of(active).all(|lane| {
                let start = at(line.at(lane));
                visit_bytes::<DEFINES>(shadow, start..start.wrapping_add(size))
            }),
        })
    }

    #[inline(never)]
    fn visit_listed<const DEFINES: bool>(
        &mut self,
        op: &Operands,
        mut rest: TileMask,
        size: u64,
    ) -> bool {
        let listed = self.worker.addresses;
        while rest != 0 {
            let lane = first_lane(rest);
            let (lanes, is_defined) = if self.worker.layout.is_stack(listed[lane]) {
                let is_defined = self.visit_stack::<DEFINES>(1 << lane, listed[lane], size);
                (1 << lane, is_defined)
            } else if let Some((shadow, addresses)) = self.shadow(op, listed[lane]) {
                let lanes = rest & listed.lanes_where(|address| addresses.contains(&address));
                let starts = || lanes_of(lanes).map(|lane| listed[lane] - addresses.start);
                let is_defined = shadow.filter(|it| !it.is_whole()).is_none_or(|shadow| {
                    starts().all(|start| visit_bytes::<DEFINES>(shadow, start..start + size))
                });
                (lanes, is_defined)
            } else {
                return true;
            };
            if !is_defined {
                return false;
            }
            rest &= !lanes;
        }
        true
    }

    #[inline(always)]
    fn visit_stack<const DEFINES: bool>(
        &mut self,
        lanes: TileMask,
        address: u64,
        size: u64,
    ) -> bool {
        let offset = address % STACK_WINDOW;
        self.stack().reach(offset + size);
        let shadow = &mut self.stack().shadow;
        if DEFINES {
            shadow.define(lanes, offset, size);
        }
        DEFINES || shadow.is_defined(lanes, offset, size)
    }

    /// For an address in an allocation or a shared variable: its shadow, and all its addresses.
    #[inline(always)]
    pub(super) fn shadow(
        &mut self,
        op: &Operands,
        address: u64,
    ) -> Option<(Option<&Shadow>, Range<u64>)> {
        let (window, shadow) = if self.worker.layout.is_shared(address) {
            let window = self.block.shared.window(address)?;
            (window, self.block.shared.shadow(address))
        } else {
            let allocation = self.worker.cache.allocation(address, op.instruction)?;
            (*allocation.window(), allocation.shadow.as_deref())
        };
        let addresses = window.start..window.start + window.size;
        addresses.contains(&address).then_some((shadow, addresses))
    }
}

#[inline(always)]
fn visit_bytes<const DEFINES: bool>(shadow: &Shadow, bytes: Range<u64>) -> bool {
    if DEFINES {
        shadow.define(bytes.clone());
    }
    DEFINES || shadow.is_defined(bytes)
}
