//! The 64-byte packets that a program writes into a queue.

use devrt_driver::Handle;

pub const PACKET_BYTES: u64 = 64;
/// The type of a packet that has not been written yet, in the low byte of its header.
pub const INVALID: u8 = 1;

const KERNEL_DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;

pub struct Packet {
    pub work: Work,
    /// Counted down when the work is done, unless it is null.
    pub completion: Handle,
}

pub enum Work {
    Dispatch(KernelDispatch),
    /// Waits until those of the signals that are not null are zero.
    Barrier([Handle; 5]),
}

pub struct KernelDispatch {
    pub block: [u32; 3],
    /// In threads, not blocks.
    pub grid: [u32; 3],
    /// For each lane.
    pub scratch_bytes: u32,
    /// Static and dynamic together.
    pub shared_bytes: u32,
    pub kernel: Handle,
    pub arguments: u64,
}

impl Packet {
    /// Gives the type of a packet that is of no kind above.
    pub fn parse(bytes: &[u8; PACKET_BYTES as usize]) -> Result<Self, u8> {
        let u16_at = |offset: usize| u16::from_le_bytes(bytes.as_chunks().0[offset / 2]);
        let u32_at = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        let u64_at = |offset: usize| u64::from_le_bytes(bytes.as_chunks().0[offset / 8]);
        let handle_at = |offset| Handle(u64_at(offset) as usize);
        let work = match bytes[0] {
            KERNEL_DISPATCH => Work::Dispatch(KernelDispatch {
                block: [4, 6, 8].map(u16_at).map(u32::from),
                grid: [12, 16, 20].map(u32_at),
                scratch_bytes: u32_at(24),
                shared_bytes: u32_at(28),
                kernel: handle_at(32),
                arguments: u64_at(40),
            }),
            BARRIER_AND => Work::Barrier([8, 16, 24, 32, 40].map(handle_at)),
            other => return Err(other),
        };
        let completion = handle_at(56);
        Ok(Self { work, completion })
    }
}
