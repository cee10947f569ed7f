//! What a launch asks for.

use std::time::Instant;

use crate::fault::Fault;

/// Everything about a launch but the kernel.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Beyond [`Kernel::static_shared_bytes`](crate::Kernel::static_shared_bytes).
    pub dynamic_shared_bytes: u32,
    /// Laid out as [`Kernel::parameters`](crate::Kernel::parameters) says. For wave code, the bytes
    /// of a [`Dispatch`](devrt_simt::Dispatch).
    pub parameters: &'a [u8],
    /// When to stop with a [`FaultKind::Timeout`](crate::FaultKind::Timeout).
    pub deadline: Option<Instant>,
    /// Whether to fill in [`Stats::profile`](crate::Stats::profile).
    pub profile: bool,
    /// Takes the text of each `printf`, one call at a time, while the kernel runs.
    pub output: &'a (dyn Fn(&[u8]) + Sync),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    /// Sizes or parameters that the kernel or the card cannot take. Nothing ran.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Fault(Box<Fault>),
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

    pub fn blocks(&self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }

    pub(crate) fn threads(&self) -> u32 {
        self.block.into_iter().product()
    }
}

/// The coordinates of the element with this linear index.
pub(crate) fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    if index < width {
        return [index as u32, 0, 0];
    }
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
    .map(|part| part as u32)
}
