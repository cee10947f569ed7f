//! A card as a value: its warps, its limits, its addresses, and how many blocks it holds at once.
//!
//! Invariant: each architecture stands for its largest common card, and the arithmetic is that of
//! NVIDIA's `cuda_occupancy.h`, which serves AMD's cards too with other numbers.

use crate::layout::Layout;

pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
/// No card takes more.
pub const MAX_BLOCK_THREADS: u32 = 1024;
/// The most shared memory that any card gives a block.
pub const MAX_SHARED_BYTES: u32 = 227 << 10;
pub const REGISTERS_PER_MULTIPROCESSOR: u32 = 64 << 10;
/// How many each block has.
pub const BARRIERS: usize = 16;
/// Those of [`Card::default`].
pub const MULTIPROCESSORS: u32 = 16;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;

/// Those that [`Card::amd`] knows.
pub const AMD_ARCHITECTURES: [&str; 3] = ["gfx90a", "gfx942", "gfx1100"];

/// A multiprocessor's registers are split evenly, and a warp has all of its own in one part.
const REGISTER_FILES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpSize {
    Lanes32 = 32,
    Lanes64 = 64,
}

/// Another name for a [`Card`].
pub type Model = Card;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    pub warp_size: WarpSize,
    /// Whether a warp has one program counter, so that none of its lanes can wait for another.
    pub in_lockstep: bool,
    /// Whether its programs are [wave code](devrt_simt::wave), as AMD's are.
    pub runs_wave_code: bool,
    pub layout: Layout,
    pub max_grid: [u32; 3],
    pub max_block: [u32; 3],
    /// 80 for `sm_80`, and 0x90a for `gfx90a`.
    pub capability: u32,
    /// What holds whole blocks. On RDNA that is a pair of [compute units](Self::compute_units).
    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
    pub blocks_per_multiprocessor: u32,
    pub registers_per_multiprocessor: u32,
    /// A thread's registers are granted in multiples of this, in a warp of 32 lanes.
    pub register_unit: u32,
    pub shared_bytes_per_multiprocessor: u32,
    /// The most that a block may ask for, static and dynamic together.
    pub max_shared_bytes: u32,
    /// What the system takes for each block.
    pub system_shared_bytes: u32,
    /// Shared memory is granted in multiples of this.
    pub shared_unit: u32,
}

/// What one block takes from a multiprocessor.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub threads: u32,
    /// Per thread; 0 if unknown.
    pub registers: u32,
    pub shared_bytes: u64,
}

/// A recent card, but a small one.
impl Default for Card {
    fn default() -> Self {
        Self {
            multiprocessors: MULTIPROCESSORS,
            threads_per_multiprocessor: THREADS_PER_MULTIPROCESSOR,
            ..Self::of(90)
        }
    }
}

impl Card {
    /// NVIDIA's card of this compute capability.
    pub fn of(capability: u32) -> Self {
        let (multiprocessors, threads, blocks, shared_kib) = match capability {
            ..50 => (15, 2048, 16, 48),            // K40
            50 | 51 | 53..60 => (5, 2048, 32, 64), // M10
            52 => (24, 2048, 32, 96),              // M40
            60 => (56, 2048, 32, 64),              // P100
            61..70 => (30, 2048, 32, 96),          // P40
            70..75 => (80, 2048, 32, 96),          // V100
            75..80 => (72, 1024, 16, 64),          // RTX 8000
            80 => (108, 2048, 32, 164),            // A100
            87 => (16, 1536, 16, 164),             // Orin
            81..89 => (84, 1536, 16, 100),         // A40
            89 => (142, 1536, 24, 100),            // L40
            90..100 => (132, 2048, 32, 228),       // H100
            101 | 110..120 => (20, 1536, 24, 228), // Thor
            100..110 => (148, 2048, 32, 228),      // B200
            120.. => (188, 1536, 24, 100),         // RTX PRO 6000
        };
        let (system_shared_bytes, shared_unit) = if capability >= 80 {
            (1024, 128)
        } else {
            (0, 256)
        };
        Self {
            warp_size: WarpSize::Lanes32,
            in_lockstep: capability < 70,
            runs_wave_code: false,
            layout: Layout::default(),
            max_grid: MAX_GRID,
            max_block: MAX_BLOCK,
            registers_per_multiprocessor: REGISTERS_PER_MULTIPROCESSOR,
            register_unit: 8,
            max_shared_bytes: if capability < 70 {
                48 << 10
            } else {
                (shared_kib << 10) - system_shared_bytes
            },
            system_shared_bytes,
            shared_unit,
            capability,
            multiprocessors,
            threads_per_multiprocessor: threads,
            blocks_per_multiprocessor: blocks,
            shared_bytes_per_multiprocessor: shared_kib << 10,
        }
    }

    /// AMD's card of an architecture such as `gfx90a`, if it is one of [`AMD_ARCHITECTURES`].
    pub fn amd(architecture: &str) -> Option<Self> {
        use WarpSize::{Lanes32, Lanes64};
        // The registers are those of one lane in one of the four files.
        let (capability, warp_size, multiprocessors, registers, register_unit, shared_kib) =
            match architecture {
                "gfx90a" => (0x90a, Lanes64, 110, 512, 16, 64), // One half of an MI250X
                "gfx942" => (0x942, Lanes64, 304, 512, 16, 64), // MI300X
                "gfx1100" => (0x1100, Lanes32, 48, 1536, 24, 128), // W7900
                _ => return None,
            };
        Some(Self {
            warp_size,
            in_lockstep: true,
            runs_wave_code: true,
            layout: Layout::for_wave_code(),
            max_grid: MAX_GRID,
            max_block: [MAX_BLOCK_THREADS; 3],
            capability,
            multiprocessors,
            threads_per_multiprocessor: 2048,
            blocks_per_multiprocessor: 32,
            registers_per_multiprocessor: REGISTER_FILES * registers * warp_size as u32,
            register_unit,
            shared_bytes_per_multiprocessor: shared_kib << 10,
            max_shared_bytes: 64 << 10,
            system_shared_bytes: 0,
            shared_unit: 512,
        })
    }

    /// As AMD's driver counts them.
    pub fn compute_units(&self) -> u32 {
        let is_rdna = self.runs_wave_code && self.warp_size == WarpSize::Lanes32;
        self.multiprocessors << u32::from(is_rdna)
    }

    #[inline]
    pub fn lanes(&self) -> u32 {
        self.warp_size as u32
    }

    pub fn reserved_shared_bytes(&self) -> u32 {
        self.system_shared_bytes
    }

    pub fn shared_bytes_per_block(&self) -> u32 {
        self.max_shared_bytes.min(MAX_SHARED_BYTES)
    }

    /// How many such blocks one multiprocessor holds.
    pub fn occupancy(&self, block: Footprint) -> u32 {
        let warps = block.threads.div_ceil(self.lanes()).max(1);
        let by_threads = self.threads_per_multiprocessor / self.lanes() / warps;
        let by_registers = self.warps_with(block.registers) / warps;
        let unit = u64::from(self.shared_unit.max(1));
        let shared = block
            .shared_bytes
            .saturating_add(self.reserved_shared_bytes().into());
        let units = u64::from(self.shared_bytes_per_multiprocessor) / unit;
        let by_shared = (units / shared.div_ceil(unit).max(1)) as u32;
        by_threads
            .min(by_registers)
            .min(by_shared)
            .min(self.blocks_per_multiprocessor)
    }

    /// The largest block of threads that each have this many registers.
    pub(crate) fn most_threads_with(&self, registers: u32) -> u32 {
        MAX_BLOCK_THREADS.min(self.warps_with(registers).saturating_mul(self.lanes()))
    }

    fn warps_with(&self, registers: u32) -> u32 {
        let grant = self.register_unit.max(2) * WarpSize::Lanes32 as u32;
        let grants = registers.div_ceil(grant / self.lanes()).max(1);
        self.registers_per_multiprocessor / REGISTER_FILES / grant / grants * REGISTER_FILES
    }
}
