//! One range of addresses and the host memory behind it.

use std::alloc::{self, Layout};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Region, Window};

const HUGE_PAGE: usize = 2 << 20;

/// Where an allocation came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Device,
    /// `malloc` in a kernel.
    Heap,
    Pinned,
    Registered,
    Variable(Arc<str>),
    Managed(Arc<str>),
    Constant(Arc<str>),
    Parameters,
    /// A mapping of the process, when all host memory is shared.
    Mapping {
        writable: bool,
    },
}

impl Origin {
    /// Whether the host uses the same address, and so may write at any time.
    pub fn is_on_host(&self) -> bool {
        matches!(
            self,
            Self::Pinned | Self::Registered | Self::Managed(_) | Self::Mapping { .. }
        )
    }
}

/// All that is remembered of an allocation once it has been freed.
#[derive(Clone, Debug)]
pub struct Extent {
    pub addresses: Range<u64>,
    pub origin: Origin,
}

impl Extent {
    pub fn size(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::Device => write!(f, "the allocation"),
            Origin::Heap => write!(f, "the `malloc` block"),
            Origin::Pinned => write!(f, "the host-visible allocation"),
            Origin::Registered => write!(f, "the registered host memory"),
            Origin::Variable(name) | Origin::Managed(name) => write!(f, "the variable `{name}`"),
            Origin::Constant(name) => write!(f, "the constant `{name}`"),
            Origin::Parameters => write!(f, "the kernel's parameters"),
            Origin::Mapping { .. } => write!(f, "the host mapping"),
        }?;
        write!(
            f,
            " of {} bytes at {:#x}",
            self.size(),
            self.addresses.start
        )
    }
}

/// Its bytes outlive a `free` for as long as a kernel refers to it, so that a use after free is a
/// fault in the kernel and never one in the emulator.
pub struct Allocation {
    pub extent: Extent,
    window: Window,
    freed: AtomicBool,
    /// `None` if the bytes are borrowed from the host.
    layout: Option<Layout>,
}

// SAFETY: the bytes belong to no thread and are only reached through raw pointers. Threads race on
// them only where the emulated program does.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// New memory that repeats `fill`, at its host address until it is [moved](Self::moved_to).
    pub fn new(size: u64, align: u64, origin: Origin, fill: u64) -> Option<Self> {
        let words = usize::try_from(size.div_ceil(8).max(1)).ok()?;
        let huge = words >= HUGE_PAGE;
        let align = usize::try_from(align).ok()?;
        let layout = Layout::array::<u64>(words).ok()?;
        let layout = layout
            .align_to(align.max(if huge { HUGE_PAGE } else { 16 }))
            .ok()?;
        // SAFETY: the layout is of at least one word.
        let host = unsafe { alloc::alloc(layout) };
        if host.is_null() {
            return None;
        }
        if huge {
            // SAFETY: the range is ours and starts on a page. The call is only advice.
            unsafe { libc::madvise(host.cast(), layout.size(), libc::MADV_HUGEPAGE) };
        }
        for word in 0..words {
            // SAFETY: the layout holds this many aligned words.
            unsafe { host.cast::<u64>().add(word).write(fill) };
        }
        // SAFETY: the bytes stay until `drop` finds the layout.
        let mut allocation = unsafe { Self::borrowed(host, size, origin) };
        allocation.layout = Some(layout);
        Some(allocation)
    }

    /// # Safety
    /// The bytes stay valid, for writing too unless `origin` says not, while they are in use.
    pub unsafe fn borrowed(host: *mut u8, size: u64, origin: Origin) -> Self {
        let start = host as u64;
        let constant = matches!(origin, Origin::Constant(_) | Origin::Parameters);
        Self {
            window: Window {
                start,
                size,
                host,
                region: if constant {
                    Region::Constant
                } else {
                    Region::Global
                },
                writable: !constant && origin != Origin::Mapping { writable: false },
                on_host: origin.is_on_host(),
            },
            extent: Extent {
                addresses: start..start + size,
                origin,
            },
            freed: AtomicBool::new(false),
            layout: None,
        }
    }

    /// Gives the bytes a device address, which must be aligned to 16 as the host's is.
    pub fn moved_to(mut self, start: u64) -> Self {
        self.window.start = start;
        self.extent.addresses = start..start + self.window.size;
        self
    }

    #[inline]
    pub fn window(&self) -> &Window {
        &self.window
    }

    /// Whether the address lies in this allocation, and it has not been freed.
    #[inline]
    pub fn serves(&self, address: u64) -> bool {
        self.extent.addresses.contains(&address) && !self.freed.load(Ordering::Relaxed)
    }

    pub fn mark_freed(&self) {
        self.freed.store(true, Ordering::Relaxed);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(layout) = self.layout {
            // SAFETY: `new` got this pointer with this layout.
            unsafe { alloc::dealloc(self.window.host, layout) };
        }
    }
}
