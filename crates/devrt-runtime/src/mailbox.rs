//! The mailboxes through which the host libraries of LLVM 19 and 22 serve a running kernel.
//!
//! Each port has a packet for each lane, and a flag for each side. The device owns the packets
//! while the flags are equal, and each side passes them to the other by flipping its own.
//!
//! Invariant: only modules that are placed `apart` reach this. The host polls throughout every
//! launch of a program that has the mailboxes.

use crate::lock::Lock;
use crate::mapping;
use crate::platform::{Lanes, Platform};
use crate::storage::Slot;

pub const PACKET_BYTES: usize = 64;

/// The host fills this in if the image has it.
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
    lanes: Lanes,
    operation: u32,
}

#[cfg_attr(gpu, unsafe(export_name = "__llvm_rpc_client$mailbox22"))]
#[cfg_attr(gpu, unsafe(link_section = "apart,protected"))]
// SAFETY: it holds integers and nullable pointers.
static CLIENT: Client = unsafe { core::mem::zeroed() };

#[cfg(gpu)]
#[unsafe(export_name = "__llvm_libc_rpc_client$mailbox19")]
#[unsafe(link_section = "apart,protected")]
static ADDRESS_OF_CLIENT: &Client = &CLIENT;

/// Its memory is the host's, so every access is volatile.
#[derive(Clone, Copy)]
pub struct Port(usize);

impl Port {
    /// The one for the caller's warp, if the host serves any. Its lock must be held to use it.
    pub fn of_warp<P: Platform>() -> Option<Self> {
        let ports = CLIENT.port_count.get().min(CLIENT.locks.len() as u32);
        let number = (P::block_id().wrapping_add(mapping::warp::<P>())).checked_rem(ports)?;
        Some(Self(number as usize))
    }

    pub fn lock(self) -> &'static Lock {
        &CLIENT.locks[self.0]
    }

    /// Says what the packets of `lanes` are for, from the next `pass` on.
    pub fn request(self, operation: u32, lanes: Lanes) {
        // SAFETY: the host has a request for each port, and does not read it before the first pass.
        unsafe {
            let request = CLIENT.requests.get().add(self.0);
            (&raw mut (*request).lanes).write_volatile(lanes);
            (&raw mut (*request).operation).write_volatile(operation);
        }
    }

    /// It is aligned for any number.
    pub fn packet<P: Platform>(self, lane: u32) -> *mut u8 {
        let index = self.0 * P::warp_size() as usize + lane as usize;
        CLIENT.packets.get().wrapping_add(index).cast()
    }

    /// Gives the packets to the host, and waits to get them back. One lane calls this.
    pub fn pass<P: Platform>(self) {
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
