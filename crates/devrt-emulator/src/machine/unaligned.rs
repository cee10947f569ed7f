//! The loads and stores of wave code that are not aligned. They go lane by lane, and byte by byte
//! where an element does not lie in one piece on the host.

use devrt_simt::{POISON, Scalar};

use super::active::Machine;
use super::element::Element;
use super::stop::Outcome;
use super::storage::Operands;
use crate::extent::Region;
use crate::value::lanes_of;

impl Machine<'_, '_> {
    /// Whether this module must carry out an access, whose addresses have been listed.
    #[inline(always)]
    pub(super) fn is_unaligned(&self, element: &Element) -> bool {
        let is_odd = |lane| self.worker.addresses[lane] & (element.size - 1) != 0;
        element.may_be_unaligned && lanes_of(self.active).any(is_odd)
    }

    #[inline(never)]
    pub(super) fn load_unaligned<T: Scalar>(
        &mut self,
        op: &Operands,
        element: &Element,
    ) -> Outcome {
        for lane in lanes_of(self.active) {
            let mut bytes = POISON.to_le_bytes();
            self.each_byte(op, element, lane, |_, index, host, _| {
                // SAFETY: `each_byte` gives the place of one byte.
                bytes[index] = unsafe { host.read_volatile() };
            })?;
            self.set_lane(op.output, lane, T::read(u64::from_le_bytes(bytes)).bits());
        }
        Ok(())
    }

    /// Stores the op's third input.
    #[inline(never)]
    pub(super) fn store_unaligned(&mut self, op: &Operands, element: &Element) -> Outcome {
        for lane in lanes_of(self.active) {
            let bytes = self.values(op.inputs[2]).lane(lane).to_le_bytes();
            self.each_byte(op, element, lane, |machine, index, host, region| {
                // SAFETY: `each_byte` gives the place of one byte, which is writable since the
                // action is a write.
                unsafe { machine.store_lane(host, region, bytes[index]) };
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn each_byte(
        &mut self,
        op: &Operands,
        element: &Element,
        lane: usize,
        mut visit: impl FnMut(&mut Self, usize, *mut u8, Region),
    ) -> Outcome {
        let (start, element) = (
            self.worker.addresses[lane],
            &Element {
                align: 1,
                ..*element
            },
        );
        let byte = Element {
            size: 1,
            ..*element
        };
        let (mut window, _) = (self.locate(op, &byte, lane, start))
            .map_err(|_| self.refuse(op, element, lane, start))?;
        let region = window.region;
        for index in 0..element.size {
            let address = start.wrapping_add(index);
            // A window of a stack is one word.
            if region == Region::Local && address.is_multiple_of(8) {
                window = self.window(op, &byte, lane, address).unwrap_or(window);
            }
            match window.locate(address, 1) {
                Some(host) => visit(self, index as usize, host, region),
                None if element.may_overhang => break,
                None => return Err(self.refuse(op, element, lane, start)),
            }
        }
        if self.is_tracked(&window) {
            self.track(element, start, 1);
        }
        self.tell_access(op, element, region, 1 << lane, None);
        Ok(())
    }
}
