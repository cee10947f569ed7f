//! The bytes that some lanes of a warp touch, at evenly spaced addresses.

use devrt_emulator::observe::Accessed;
use devrt_simt::Access;

use super::clocks::members;
use super::record::{Bytes, CHUNK, Record, Stamp, Threads, bytes};
use super::view::Time;

#[derive(Clone, Copy)]
pub struct Footprint {
    /// The address and the thread of the first lane.
    pub start: u64,
    pub thread: u16,
    /// A bit for each lane from that one on.
    pub lanes: u32,
    /// From one lane to the next. It is 0 for a single lane.
    pub step: u64,
    /// A bit for each byte of one lane's access.
    pub element: u64,
}

impl Footprint {
    /// Lanes whose addresses are not even come in several pieces.
    #[inline(always)]
    pub fn each_of(event: &Accessed, mut visit: impl FnMut(Self)) {
        let (element, mut rest) = (bytes_of_one_lane(event.access), event.site.lanes);
        while rest != 0 {
            let first = rest.trailing_zeros() as usize;
            let (start, later) = (event.address(first), rest & (rest - 1));
            let (step, lanes) = match event.step() {
                _ if later == 0 => (0, rest),
                Some(step) => (step, rest),
                None => even_lanes(event, first, later),
            };
            rest &= !lanes;
            visit(Self {
                start,
                thread: (event.site.first_thread as usize + first) as u16,
                lanes: (lanes >> first) as u32,
                step,
                element,
            });
        }
    }

    /// Calls `visit` with an address in each chunk, and the record for it.
    #[inline(always)]
    pub fn each_record(self, stamp: Stamp, time: Time, mut visit: impl FnMut(u64, Record)) {
        self.each_chunk(
            #[inline(always)]
            |address, bytes, threads| {
                visit(
                    address,
                    Record {
                        bytes,
                        stamp,
                        time,
                        threads,
                    },
                )
            },
        )
    }

    /// Calls `visit` with an address in each chunk, the bytes there and their threads. A chunk may
    /// come more than once.
    #[inline(always)]
    fn each_chunk(self, mut visit: impl FnMut(u64, Bytes, Threads)) {
        let (start, step, thread) = (self.start, self.step, usize::from(self.thread));
        let last = self.lanes.ilog2() as usize;
        let address = |lane: usize| start.wrapping_add(step.wrapping_mul(lane as u64));
        let bytes_at = |address: u64| Bytes::from(self.element) << (address % CHUNK);
        let size = u64::from(self.element.ilog2() + 1);
        let is_solid = |bits: u64| bits & bits.wrapping_add(1) == 0;
        if step == 0 {
            return visit(
                start,
                bytes_at(start),
                Threads::from_to(thread, thread + last),
            );
        }
        if step == size
            && step.is_power_of_two()
            && is_solid(self.element)
            && is_solid(self.lanes.into())
        {
            let (mut next, end) = (start, address(last + 1));
            while next < end {
                let (chunk, offset) = (next - next % CHUNK, next % CHUNK);
                // In wave code an element may have begun in the chunk before.
                let lane = ((next - start + step - 1) >> step.trailing_zeros()) as usize;
                let threads = Threads::in_turn(thread + lane, address(lane) - chunk, step);
                visit(next, bytes(offset..CHUNK.min(end - chunk)), threads);
                next = chunk + CHUNK;
            }
            return;
        }
        let shares_chunks = (size..CHUNK).contains(&step);
        let mut lanes = members(self.lanes.into()).peekable();
        while let Some(lane) = lanes.next() {
            let first = address(lane);
            let mut bytes = bytes_at(first);
            let is_fellow =
                |&other: &usize| shares_chunks && address(other) / CHUNK == first / CHUNK;
            while let Some(fellow) = lanes.next_if(is_fellow) {
                bytes |= bytes_at(address(fellow));
            }
            let threads = match shares_chunks {
                true => Threads::in_turn(thread + lane, first % CHUNK, step),
                false => Threads::from_to(thread + lane, thread + lane),
            };
            visit(first, bytes, threads);
        }
    }
}

/// The step from lane `first` on, and the lanes that keep to it without a break.
#[inline(never)]
fn even_lanes(event: &Accessed, first: usize, later: u64) -> (u64, u64) {
    let (start, second) = (event.address(first), later.trailing_zeros() as usize);
    let rise = event.address(second).wrapping_sub(start);
    let step = if second == first + 1 { rise } else { 0 };
    let expected = |lane: usize| start.wrapping_add(step.wrapping_mul((lane - first) as u64));
    let odd = members(later).find(|&lane| event.address(lane) != expected(lane));
    let before_odd = odd.map_or(u64::MAX, |lane| (1 << lane) - 1);
    (step, later & before_odd | 1 << first)
}

/// Without those that the compiler may have added to make the access wider.
#[inline(always)]
fn bytes_of_one_lane(access: &Access) -> u64 {
    let low = |count: u64| u64::MAX >> (64 - count);
    if access.skipped | access.overhanging == 0 {
        return low(access.bytes());
    }
    let used = (0..access.elements).filter(|element| access.skipped >> element & 1 == 0);
    used.fold(0, |all, element| {
        let is_widened = access.overhanging >> element & 1 != 0;
        let size = if is_widened { 1 } else { access.size.into() };
        all | low(size) << (u64::from(element) * u64::from(access.size))
    })
}
