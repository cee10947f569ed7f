//! The emulated card.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::{Duration, Instant};

use devrt_ptx::Program;

use crate::{Fault, Stats};

pub const MAX_BLOCK_THREADS: u32 = 1024;
/// The most dynamic shared memory that a launch may ask for.
pub const MAX_SHARED_BYTES: u32 = 227 << 10;
/// With [`THREADS_PER_MULTIPROCESSOR`], this bounds the blocks that are resident at once.
pub const MULTIPROCESSORS: u32 = 16;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;

#[derive(Clone, Debug)]
pub struct Options {
    /// Shuffles and interleaves warps and blocks, repeatably, on one host thread.
    pub seed: Option<u64>,
    /// Host threads per launch; by default, one per core.
    pub workers: NonZeroUsize,
    /// The size of the card's memory.
    pub memory_bytes: u64,
    /// How long spinning threads wait for the host to write before that is called a deadlock.
    pub patience: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: None,
            workers: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            memory_bytes: 16 << 30,
            patience: Duration::from_secs(3),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    #[error("the device has no room for {0} more bytes")]
    OutOfMemory(u64),
    /// The text says where the address lies instead.
    #[error("{0}")]
    InvalidAddress(String),
}

/// Everything about a launch but the kernel.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Laid out as [`Kernel::parameters`] says.
    pub parameters: &'a [u8],
    /// When to stop with a [`FaultKind::Timeout`](crate::FaultKind::Timeout).
    pub deadline: Option<Instant>,
    /// Whether to fill in [`Stats::profile`].
    pub profile: bool,
    /// Takes the text of each `printf`, one call at a time, while the kernel runs.
    pub output: &'a (dyn Fn(&[u8]) + Sync),
}

impl<'a> Launch<'a> {
    /// A one-dimensional launch that discards its output.
    pub fn new(blocks: u32, threads: u32, parameters: &'a [u8]) -> Self {
        Self {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            dynamic_shared_bytes: 0,
            parameters,
            deadline: None,
            profile: false,
            output: &|_| {},
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    /// Sizes or parameters that the kernel or the card cannot take. Nothing ran.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Fault(Box<Fault>),
}

/// A card. Any number of host threads may use it at once, also while kernels run.
pub struct Device(());

#[allow(unused_variables)]
impl Device {
    pub fn new(options: Options) -> Self {
        todo!()
    }

    /// Poisoned memory, aligned to 256 bytes. The host cannot dereference the address.
    pub fn allocate(&self, bytes: u64) -> Result<u64, MemoryError> {
        todo!()
    }

    /// Pinned or managed memory: the address is valid on the host too, until it is freed.
    pub fn allocate_host(&self, bytes: u64) -> Result<u64, MemoryError> {
        todo!()
    }

    /// Frees either kind of allocation, or unregisters host memory.
    pub fn free(&self, address: u64) -> Result<(), MemoryError> {
        todo!()
    }

    /// Lets kernels use a range of the host's memory.
    ///
    /// # Safety
    /// The range stays readable and writable until it is passed to [`Device::free`].
    pub unsafe fn register_host(&self, start: *mut u8, bytes: u64) -> Result<(), MemoryError> {
        todo!()
    }

    /// Lets kernels use all that the process has mapped, from now on.
    ///
    /// # Safety
    /// Kernels can then write anywhere, and memory must not be unmapped while they use it.
    pub unsafe fn share_all_host_memory(&self) {
        todo!()
    }

    /// The allocation, variable or registered range that holds an address.
    pub fn allocation(&self, address: u64) -> Option<Range<u64>> {
        todo!()
    }

    pub fn free_bytes(&self) -> u64 {
        todo!()
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        todo!()
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        todo!()
    }

    pub fn copy(&self, to: u64, from: u64, bytes: u64) -> Result<(), MemoryError> {
        todo!()
    }

    /// Writes `count` copies of `pattern`, one after another.
    pub fn fill(&self, address: u64, pattern: &[u8], count: u64) -> Result<(), MemoryError> {
        todo!()
    }

    /// Bytes per thread for recursion and `alloca`, on top of the frames of other calls.
    pub fn stack_limit(&self) -> u64 {
        todo!()
    }

    pub fn set_stack_limit(&self, bytes: u64) {
        todo!()
    }

    /// Bytes that kernels may hold from `malloc`.
    pub fn heap_limit(&self) -> u64 {
        todo!()
    }

    pub fn set_heap_limit(&self, bytes: u64) {
        todo!()
    }

    /// Allocates and initialises a program's variables.
    pub fn load(&self, program: Program) -> Result<Module, MemoryError> {
        todo!()
    }

    /// Runs a kernel of one of this device's modules, and returns when it has ended.
    pub fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Stats, LaunchError> {
        todo!()
    }
}

/// A loaded program. Its variables are freed when it and its kernels have been dropped.
#[derive(Clone)]
pub struct Module(());

#[allow(unused_variables)]
impl Module {
    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        todo!()
    }

    /// The addresses of a `.global` or `.const` variable.
    pub fn global(&self, name: &str) -> Option<Range<u64>> {
        todo!()
    }
}

#[derive(Clone)]
pub struct Kernel(());

impl Kernel {
    pub fn name(&self) -> &str {
        todo!()
    }

    /// Where each parameter lies in [`Launch::parameters`].
    pub fn parameters(&self) -> &[Range<usize>] {
        todo!()
    }

    /// The largest block that it can be launched with.
    pub fn max_threads(&self) -> u32 {
        todo!()
    }
}
