//! Has LLVM 22's host library run a function for a kernel.

use crate::debug;
use crate::mailbox::{PACKET_BYTES, Port};
use crate::platform::{Lanes, Platform};

const CALL_FUNCTION: u32 = (b'o' as u32) << 24;

/// Calls the host's `function` on a copy of `data`, and returns its result. Any threads may call
/// this at once.
pub fn call<P: Platform>(function: u64, data: &[u8]) -> u64 {
    let Some(port) = Port::of_warp::<P>() else {
        debug::fail::<P>(c"the host library does not serve calls from this device");
    };
    let mut result = 0;
    (port.lock()).with::<P>(|| result = call_through::<P>(port, function, data));
    result
}

/// Uses lane 0's packet, whichever lane calls.
fn call_through<P: Platform>(port: Port, function: u64, data: &[u8]) -> u64 {
    // The first packet gives the data's size before its first bytes.
    let (first, rest) = data.split_at(data.len().min(PACKET_BYTES - size_of::<u64>()));
    port.request(CALL_FUNCTION, Lanes::first(1));
    write::<P>(port, 0, &(data.len() as u64).to_le_bytes());
    write::<P>(port, size_of::<u64>(), first);
    port.pass::<P>();
    for piece in rest.chunks(PACKET_BYTES) {
        write::<P>(port, 0, piece);
        port.pass::<P>();
    }
    write::<P>(port, 0, &function.to_le_bytes());
    port.pass::<P>();
    // SAFETY: the packet is aligned, and the host has put the result at its start.
    unsafe { port.packet::<P>(0).cast::<u64>().read_volatile() }
}

fn write<P: Platform>(port: Port, offset: usize, bytes: &[u8]) {
    for (index, &byte) in bytes.iter().enumerate() {
        // SAFETY: the device owns the packet, and `call_through` stays within its size.
        unsafe { port.packet::<P>(0).add(offset + index).write_volatile(byte) };
    }
}
