//! `printf` for AMD, whose driver has none. The host library formats the text and writes it to the
//! program's `stdout`. It is sent the format, and then asks for the arguments and for each string.
//!
//! The lanes of a wave that print one format share a single exchange.

mod format;

use crate::mailbox::{PACKET_BYTES, Port};
use crate::optimiser;
use crate::platform::{Lanes, Platform};
pub use format::{Layout, Message};

const FLUSH: u32 = 19;
const PRINT: u32 = 21;
const PRINT_PACKED: u32 = 24;
/// How the host numbers the stream.
const STANDARD_OUTPUT: u64 = 2;
const PACKET_WORDS: usize = PACKET_BYTES / size_of::<u64>();

/// Any threads may call this at once. Returns how many bytes were printed, or `None` if the host
/// does not listen. With `flush`, they outlast a trap.
#[inline(never)]
pub fn print<P: Platform>(message: Message, flush: bool) -> Option<i32> {
    optimiser::forbid_spmd_conversion::<P>();
    let port = Port::of_warp::<P>()?;
    // The host confuses the strings of lanes that have different numbers of them.
    let (address, strings) = (message.format.addr() as u64, message.string_count());
    let (all, mut printed) = (P::active_lanes(), 0);
    let mut left = all;
    while left.0 != 0 {
        let first = left.0.trailing_zeros();
        let is_like_first = |value: u32| P::shuffle(all, value, first) == value;
        let is_alike = is_like_first(address as u32)
            & is_like_first((address >> 32) as u32)
            & is_like_first(strings);
        let lanes = P::ballot(all, is_alike);
        if is_alike {
            let exchange = Exchange {
                port,
                lanes,
                lane: P::hardware_lane(),
            };
            printed = exchange.print::<P>(message, flush);
        }
        P::sync_lanes(all);
        left = Lanes(left.0 & !lanes.0);
    }
    Some(printed)
}

/// Exactly `lanes` call each method, and the first of them acts for all.
#[derive(Clone, Copy)]
struct Exchange {
    port: Port,
    lanes: Lanes,
    lane: u32,
}

impl Exchange {
    fn print<P: Platform>(self, message: Message, flush: bool) -> i32 {
        if self.is_first() {
            self.port.lock().acquire_for_runtime::<P>();
        }
        self.request::<P>(match message.layout {
            Layout::Aligned => PRINT,
            Layout::Packed => PRINT_PACKED,
        });
        self.send::<P>(
            message.format,
            format::length(message.format, usize::MAX),
            1,
        );
        self.send::<P>(message.arguments, self.read::<P>(0) as usize, 0);
        while !P::all_agree(self.lanes, self.read::<P>(1) == 0) {
            let string = self.read::<P>(1) as *const u8;
            self.send::<P>(string, message.bytes_needed_of(string), 1);
        }
        let printed = self.read::<P>(0) as i32;
        if flush {
            self.request::<P>(FLUSH);
            self.write::<P>(0, STANDARD_OUTPUT);
            self.pass::<P>();
        }
        P::sync_lanes(self.lanes);
        if self.is_first() {
            self.port.lock().release::<P>();
        }
        printed
    }

    fn is_first(self) -> bool {
        self.lanes.start_at(self.lane)
    }

    fn request<P: Platform>(self, operation: u32) {
        let family = if P::clang_major() == 19 { 0 } else { b'c' };
        if self.is_first() {
            (self.port).request(u32::from(family) << 24 | operation, self.lanes);
        }
        P::sync_lanes(self.lanes);
    }

    /// Sends a size, and then that many bytes: `length` from `start`, and `zeros` zeros.
    #[inline(never)]
    fn send<P: Platform>(self, start: *const u8, length: usize, zeros: usize) {
        self.write::<P>(0, (length + zeros) as u64);
        let (mut sent, mut word) = (0, 1);
        loop {
            while word < PACKET_WORDS && sent < length + zeros {
                let (mut bytes, mut index) = (0, 0);
                while index < size_of::<u64>() && sent + index < length {
                    // SAFETY: the caller has that many bytes there.
                    bytes |= u64::from(unsafe { *start.add(sent + index) }) << (8 * index);
                    index += 1;
                }
                self.write::<P>(word, bytes);
                (sent, word) = (sent + size_of::<u64>(), word + 1);
            }
            self.pass::<P>();
            if P::all_agree(self.lanes, sent >= length + zeros) {
                return;
            }
            word = 0;
        }
    }

    fn pass<P: Platform>(self) {
        P::fence_system();
        P::sync_lanes(self.lanes);
        if self.is_first() {
            self.port.pass::<P>();
        }
        P::sync_lanes(self.lanes);
        P::fence_system();
    }

    fn word<P: Platform>(self, index: usize) -> *mut u64 {
        let packet = self.port.packet::<P>(self.lane).cast::<u64>();
        packet.wrapping_add(index)
    }

    fn read<P: Platform>(self, index: usize) -> u64 {
        // SAFETY: between passes the device owns the packet, which has that word.
        unsafe { self.word::<P>(index).read_volatile() }
    }

    fn write<P: Platform>(self, index: usize, value: u64) {
        // SAFETY: as in `read`.
        unsafe { self.word::<P>(index).write_volatile(value) }
    }
}
