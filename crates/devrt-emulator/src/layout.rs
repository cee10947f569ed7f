//! The generic address space.
//!
//! Device memory has addresses of its own, far from any that Linux gives a process. So the host
//! cannot dereference them, a host pointer is known by sight, and no address is soon reused.

use std::ops::Range;

use devrt_simt::FunctionId;

/// Allocations, variables and the heap.
pub const DEVICE: Range<u64> = 0x1000_0000_0000..0x4000_0000_0000;

/// The end of [`DEVICE`], for addresses that the program reserves and maps itself.
pub const RESERVABLE: Range<u64> = 0x3000_0000_0000..DEVICE.end;

/// Each shared variable has a window to itself, so that an overrun reaches no other variable.
const SHARED_WINDOW: u64 = 256 << 10;
const SHARED_MARGIN: u64 = 16 << 10;
const SHARED_BYTES: u64 = 1 << 32;
/// Where wave code has its shared memory: one block, addressed from 0, and so with no margin.
const SHARED_APERTURE: u64 = 0x0a00_0000_0000;

/// Hardware gives all threads one window, and so a pointer that is passed to another thread reads
/// that thread's bytes. Here each has its own, so that this can be reported, but for wave code,
/// which works its addresses out by itself.
pub const STACK_WINDOW: u64 = 1 << 20;
const STACKS_BYTES: u64 = 1 << 40;

const PARAMETERS_BYTES: u64 = 1 << 32;
const FUNCTION_STEP: u64 = 16;

/// Where the parts of a card's generic address space start. Each is a different multiple of 2⁴⁰
/// below 2⁴⁴, where allocations begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub functions: u64,
    /// The kernel's parameters, for code that takes their address.
    pub parameters: u64,
    /// A block's shared memory. An address in the shared space is an offset from here.
    pub shared: u64,
    pub stacks: u64,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            functions: 0x0b00_0000_0000,
            parameters: 0x0c00_0000_0000,
            shared: 0x0d00_0000_0000,
            stacks: 0x0e00_0000_0000,
        }
    }
}

impl Layout {
    pub(crate) fn for_wave_code() -> Self {
        Self {
            shared: SHARED_APERTURE,
            ..Self::default()
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let starts = [self.functions, self.parameters, self.shared, self.stacks];
        starts.iter().enumerate().all(|(index, start)| {
            let is_placed = start.is_multiple_of(STACKS_BYTES) && (1..DEVICE.start).contains(start);
            is_placed && !starts[..index].contains(start)
        })
    }

    pub(crate) fn is_parameter(&self, address: u64) -> bool {
        address.wrapping_sub(self.parameters) < PARAMETERS_BYTES
    }

    #[inline(always)]
    pub(crate) fn is_shared(&self, address: u64) -> bool {
        address.wrapping_sub(self.shared) < SHARED_BYTES
    }

    #[inline(always)]
    pub(crate) fn is_stack(&self, address: u64) -> bool {
        address.wrapping_sub(self.stacks) < STACKS_BYTES
    }

    #[inline(always)]
    pub(crate) fn shared_address(&self, variable: usize) -> u64 {
        self.shared + variable as u64 * SHARED_WINDOW + shared_margin(self.shared)
    }

    /// Windows repeat every 1,024 blocks.
    pub(crate) fn stack_address(&self, block: u64, thread: u32) -> u64 {
        self.stacks + (block % 1024 * 1024 + u64::from(thread)) * STACK_WINDOW
    }

    pub(crate) fn function_address(&self, function: FunctionId) -> u64 {
        self.functions + function.0 as u64 * FUNCTION_STEP
    }

    /// The id may still be past the program's last function.
    #[inline]
    pub(crate) fn function_at(&self, address: u64) -> Option<FunctionId> {
        let offset = address.checked_sub(self.functions)?;
        let index = usize::try_from(offset / FUNCTION_STEP).ok()?;
        offset
            .is_multiple_of(FUNCTION_STEP)
            .then_some(FunctionId(index))
    }
}

/// The index of the variable whose window holds this address of shared memory.
#[inline(always)]
pub fn shared_variable(address: u64) -> usize {
    (address % SHARED_BYTES / SHARED_WINDOW) as usize
}

/// How far into its variable an address of shared memory lies.
#[inline(always)]
pub fn shared_offset(address: u64) -> u64 {
    address.wrapping_sub(shared_margin(address)) % SHARED_WINDOW
}

#[inline(always)]
fn shared_margin(address: u64) -> u64 {
    u64::from(address / SHARED_BYTES != SHARED_APERTURE / SHARED_BYTES) * SHARED_MARGIN
}

/// The thread, within its block, whose stack holds this address of the stacks.
pub fn stack_owner(address: u64) -> u64 {
    address / STACK_WINDOW % 1024
}
