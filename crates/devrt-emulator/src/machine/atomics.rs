//! Accesses that other threads may be waiting for, or may race with. They are atomic on the host
//! too, for other kernels and for host threads.

use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use devrt_simt::{Integer, Scalar, Update, low_bits};

use super::active::Machine;
use super::element::Element;
use super::stop::Outcome;
use super::storage::{Operands, Slot};
use crate::extent::Region;
use crate::observe::AccessedAtomically;
use crate::value::{TILE, TileMask, lanes_of, mix};

/// The host has no portable atomics of this size, so these exclude only each other.
static WIDE_ATOMICS: Mutex<()> = Mutex::new(());

/// Held from an access until observers have heard of it, so that they hear of a store before the
/// load in another launch that sees it.
static OBSERVED_ATOMICS: Mutex<()> = Mutex::new(());

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn reports_atomics(&self) -> bool {
        self.worker.reports_atomics
    }

    fn exclude_if_observed(&self) -> Option<MutexGuard<'static, ()>> {
        // Without the turn, the access is to memory that no other block can reach.
        (self.reports_atomics() && self.block.has_turn).then(|| {
            OBSERVED_ATOMICS
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        })
    }

    /// Returns the value that a load is to give.
    #[inline(never)]
    fn tell_atomic(
        &mut self,
        op: &Operands,
        (element, update): (&Element, Option<Update>),
        (lane, region): (usize, Region),
        [old, new]: [u64; 2],
    ) -> u64 {
        let event = AccessedAtomically {
            site: self.site(1 << (self.tile_start() + lane), op.instruction),
            action: element.action,
            update,
            access: &element.access,
            region,
            address: self.worker.addresses[lane],
            old,
            new,
        };
        let observers = self.worker.observers.iter_mut();
        observers.fold(old, |value, it| {
            it.accessed_atomically(&event).unwrap_or(value)
        })
    }

    /// A load that is not plain, for observers that want atomics. Its addresses have been listed.
    #[inline(never)]
    pub fn load_observed<T: Scalar>(&mut self, op: &Operands, element: &Element) -> Outcome {
        if self.is_unaligned(element) {
            return self.load_unaligned::<T>(op, element);
        }
        let _alone = self.exclude_if_observed();
        let field = low_bits(8 * element.size as u32);
        self.each_element(op, element, |machine, lane, host, region| {
            // SAFETY: `each_element` gives the place of an aligned element.
            let latest = unsafe { host.cast::<T>().read_volatile() }.bits() & field;
            let seen = machine.tell_atomic(op, (element, None), (lane, region), [latest; 2]);
            machine.set_lane(op.output, lane, T::read(seen).bits());
        })
    }

    /// The same for a store of the op's third input.
    #[inline(never)]
    pub fn store_observed<T: Scalar>(&mut self, op: &Operands, element: &Element) -> Outcome {
        if self.is_unaligned(element) {
            return self.store_unaligned(op, element);
        }
        let _alone = self.exclude_if_observed();
        self.each_element(op, element, |machine, lane, host, region| {
            let new = T::read(machine.values(op.inputs[2]).lane(lane));
            // SAFETY: `each_element` gives the place of an aligned, writable element.
            let old = unsafe { machine.store_lane(host.cast(), region, new) };
            let values = [old.bits(), new.bits()];
            machine.tell_atomic(op, (element, None), (lane, region), values);
        })
    }

    /// Lists the addresses, and takes the turn if another block could reach one.
    pub fn take_turn_for(&mut self, op: &Operands, element: &Element) -> Outcome {
        self.list_addresses(op, element);
        let (layout, addresses) = (&self.worker.layout, &self.worker.addresses);
        let is_private =
            |lane| layout.is_shared(addresses[lane]) || layout.is_stack(addresses[lane]);
        match lanes_of(self.active).all(is_private) {
            true => Ok(()),
            false => self.take_turn(),
        }
    }

    /// Notes where the active lanes poll, once that has been listed.
    pub fn note_polled_addresses(&mut self) {
        self.poll
            .note(self.digest(|lane| self.worker.addresses[lane]));
    }

    pub fn note_polled_values(&mut self, slot: Slot) {
        self.poll
            .note(self.digest(|lane| self.values(slot).lane(lane)));
    }

    fn digest(&self, value: impl Fn(usize) -> u64) -> u64 {
        lanes_of(self.active).fold(0, |digest, lane| {
            digest.rotate_left(5).wrapping_add(value(lane))
        })
    }

    /// On an element of 2, 4 or 8 bytes. The operands are the op's third and fourth input.
    pub fn update(&mut self, op: &Operands, element: &Element, update: Update) -> Outcome {
        self.take_turn_for(op, element)?;
        self.note_polled_addresses();
        let Some(key) = self.lane_order(op) else {
            return self.update_lanes(self.active, op, element, update);
        };
        let active = self.active;
        let mut lanes = (0..TILE).map(|index| active & 1 << (index ^ key));
        lanes.try_for_each(|lane| self.update_lanes(lane, op, element, update))
    }

    /// With a seed, a wave's lanes go in the order of their numbers xor this. It is the same each
    /// time, so that a spin is noticed. Taints are followed in rising order, so then there is none.
    fn lane_order(&self, op: &Operands) -> Option<usize> {
        let context = self.worker.context;
        let varies = context.policy.shuffles()
            && context.image.card.runs_wave_code
            && !context.shared.follows_unwritten
            && self.single_lane().is_none();
        varies.then(|| mix(self.storage.wave.seed, op.instruction.into()) as usize % TILE)
    }

    #[inline(never)]
    fn update_lanes(
        &mut self,
        lanes: TileMask,
        op: &Operands,
        element: &Element,
        update: Update,
    ) -> Outcome {
        let int = Integer::new(8 * element.size as u32, element.access.signed);
        let _alone = self.exclude_if_observed();
        self.each_element_of(lanes, op, element, |machine, lane, host, region| {
            let operands = [2, 3].map(|input| machine.values(op.inputs[input]).lane(lane));
            let new_from = |old| update.apply(int, old, operands, region == Region::Global);
            // SAFETY: `each_element` gives the place of an aligned, writable element of this size.
            let (old, new) = unsafe { exchange(host, element.size, new_from) };
            if machine.reports_atomics() {
                machine.tell_atomic(op, (element, Some(update)), (lane, region), [old, new]);
            }
            machine.set_lane(op.output, lane, old);
            machine.poll.note(old);
            if old != new {
                machine.publish();
                machine.note_store(host, old, new);
            }
        })
    }

    /// On an element of 16 bytes, whose values each take two slots.
    pub fn exchange_wide(
        &mut self,
        op: &Operands,
        element: &Element,
        expected: Option<[Slot; 2]>,
        new: [Slot; 2],
        outputs: [Slot; 2],
    ) -> Outcome {
        self.take_turn_for(op, element)?;
        let _alone = WIDE_ATOMICS.lock().unwrap_or_else(PoisonError::into_inner);
        let _observed_alone = self.exclude_if_observed();
        self.each_element(op, element, |machine, lane, host, region| {
            let read = |halves: [Slot; 2]| halves.map(|half| machine.values(half).lane(lane));
            let (host, expected, new) = (host.cast::<[u64; 2]>(), expected.map(read), read(new));
            // SAFETY: `each_element` gives the place of 16 aligned, writable bytes.
            let old = unsafe { host.read_volatile() };
            let changes = old != new && expected.is_none_or(|expected| old == expected);
            if changes {
                // SAFETY: as above.
                unsafe { host.write_volatile(new) };
                machine.publish();
                machine.note_outside_influence();
            }
            let digest = old[0] ^ old[1].rotate_left(1);
            if machine.reports_atomics() {
                let values = [digest, digest ^ u64::from(changes)];
                machine.tell_atomic(
                    op,
                    (element, Some(Update::Exchange)),
                    (lane, region),
                    values,
                );
            }
            machine.poll.note(digest);
            machine.set_lane(outputs[0], lane, old[0]);
            machine.set_lane(outputs[1], lane, old[1]);
        })
    }
}

/// Returns the old and the new value.
///
/// # Safety
/// `host` points to `size` writable bytes and is aligned to them; `size` is 2, 4 or 8.
unsafe fn exchange(host: *mut u8, size: u64, new_from: impl Fn(u64) -> u64) -> (u64, u64) {
    let mut new = 0;
    macro_rules! exchange_as {
        ($atomic:ty) => {{
            // SAFETY: the caller vouches for the place.
            let cell = unsafe { <$atomic>::from_ptr(host.cast()) };
            let old = cell.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |old| {
                new = new_from(old.bits());
                (new != old.bits()).then_some(Scalar::read(new))
            });
            old.unwrap_or_else(|unchanged| unchanged).bits()
        }};
    }
    let old = match size {
        2 => exchange_as!(AtomicU16),
        4 => exchange_as!(AtomicU32),
        _ => exchange_as!(AtomicU64),
    };
    (old, new)
}
