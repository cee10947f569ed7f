//! Has the host run a function for a kernel, through the mailboxes of LLVM 22's host library.
//!
//! Each port has a packet for each lane, and a flag for each side. The device owns the packets
//! while the flags are equal, and each side passes them to the other by flipping its own.

use crate::lock::Lock;
use crate::platform::Platform;
use crate::storage::Slot;
use crate::{debug, mapping};

const CALL_FUNCTION: u32 = (b'o' as u32) << 24;
const PACKET_BYTES: usize = 64;

/// The host fills this in if the image has it, and then serves it during every launch.
#[repr(C)]
struct Client {
    port_count: Slot<u32>,
    host_flags: Slot<*mut u32>,
    device_flags: Slot<*mut u32>,
    requests: Slot<*mut Request>,
    packets: Slot<*mut [u8; PACKET_BYTES]>,
    /// The host zeroes these bytes and leaves them to the device. One lock guards each port in use.
    locks: [Lock; 64],
}

#[repr(C)]
struct Request {
    /// Whose packets count.
    lanes: u64,
    operation: u32,
}

#[cfg_attr(gpu, unsafe(export_name = "__llvm_rpc_client"))]
#[cfg_attr(gpu, unsafe(link_section = "apart,protected"))]
// SAFETY: it holds integers and nullable pointers.
static CLIENT: Client = unsafe { core::mem::zeroed() };

/// Calls the host's `function` on a copy of `data`, and returns its result. Any threads may call
/// this at once.
pub fn call<P: Platform>(function: u64, data: &[u8]) -> u64 {
    let ports = CLIENT.port_count.get().min(CLIENT.locks.len() as u32);
    if ports == 0 {
        debug::fail::<P>(c"the host library does not serve calls from this device");
    }
    let number = (P::block_id().wrapping_add(mapping::warp::<P>()) % ports) as usize;
    let mut result = 0;
    CLIENT.locks[number].with::<P>(|| result = Port(number).call::<P>(function, data));
    result
}

/// A port whose lock the caller holds. Its memory is the host's, so every access is volatile.
struct Port(usize);

impl Port {
    fn call<P: Platform>(&self, function: u64, data: &[u8]) -> u64 {
        // The first packet gives the data's size before its first bytes.
        let (first, rest) = data.split_at(data.len().min(PACKET_BYTES - size_of::<u64>()));
        // SAFETY: the host has a request for each port, and does not read it before the first pass.
        unsafe {
            let request = CLIENT.requests.get().add(self.0);
            (&raw mut (*request).lanes).write_volatile(1);
            (&raw mut (*request).operation).write_volatile(CALL_FUNCTION);
        }
        self.write::<P>(0, &(data.len() as u64).to_le_bytes());
        self.write::<P>(size_of::<u64>(), first);
        self.pass::<P>();
        for piece in rest.chunks(PACKET_BYTES) {
            self.write::<P>(0, piece);
            self.pass::<P>();
        }
        self.write::<P>(0, &function.to_le_bytes());
        self.pass::<P>();
        // SAFETY: the packet is aligned, and the host has put the result at its start.
        unsafe { self.packet::<P>().cast::<u64>().read_volatile() }
    }

    /// Lane 0's, whichever lane calls.
    fn packet<P: Platform>(&self) -> *mut u8 {
        let first_of_port = self.0 * P::warp_size() as usize;
        CLIENT.packets.get().wrapping_add(first_of_port).cast()
    }

    fn write<P: Platform>(&self, offset: usize, bytes: &[u8]) {
        for (index, &byte) in bytes.iter().enumerate() {
            // SAFETY: the device owns the packet, and `call` stays within its size.
            unsafe { self.packet::<P>().add(offset + index).write_volatile(byte) };
        }
    }

    /// Gives the packet to the host, and waits to get it back.
    fn pass<P: Platform>(&self) {
        let ours = CLIENT.device_flags.get().wrapping_add(self.0);
        let theirs = CLIENT.host_flags.get().wrapping_add(self.0);
        P::fence_system();
        // SAFETY: the host has both flags for each port, and each has one writer.
        unsafe {
            let flipped = ours.read_volatile() ^ 1;
            ours.write_volatile(flipped);
            while theirs.read_volatile() != flipped {
                P::pause();
            }
        }
        P::fence_system();
    }
}
