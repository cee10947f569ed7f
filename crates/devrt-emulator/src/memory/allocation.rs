//! One range of addresses and the host memory behind it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::pages::{Fill, Pages};
use super::shadow::Shadow;
use super::window::Window;
use crate::extent::{Extent, Origin, Region};

/// Its bytes outlive a `free` for as long as a kernel refers to it, so that a use after free is a
/// fault in the kernel and never one in the emulator.
pub struct Allocation {
    pub extent: Extent,
    window: Window,
    freed: AtomicBool,
    /// `None` if the bytes are borrowed from the host.
    _pages: Option<Arc<Pages>>,
    /// Only while unwritten bytes are followed.
    pub shadow: Option<Box<Shadow>>,
}

// SAFETY: the bytes belong to no thread and are only reached through raw pointers. Threads race on
// them only where the emulated program does.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// At its host address until it is [moved](Self::moved_to). `pages` has at least `size` bytes.
    pub(super) fn over(pages: Arc<Pages>, size: u64, origin: Origin) -> Self {
        Self::within(pages, 0..size, origin)
    }

    /// The same for some of its bytes.
    pub(super) fn within(pages: Arc<Pages>, bytes: Range<u64>, origin: Origin) -> Self {
        let host = pages.start().wrapping_add(bytes.start as usize);
        // SAFETY: the bytes stay for as long as `pages` does.
        let borrowed = unsafe { Self::borrowed(host, bytes.end - bytes.start, origin) };
        Self {
            _pages: Some(pages),
            ..borrowed
        }
    }

    /// Zeros that are in no table and charged to nothing.
    pub fn unlisted(size: u64, origin: Origin) -> Option<Self> {
        Some(Self::over(
            Arc::new(Pages::new(size, 16, Fill::Zeros)?),
            size,
            origin,
        ))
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
                writable: !constant
                    && !matches!(
                        origin,
                        Origin::Mapping { writable: false } | Origin::Mapped { writable: false }
                    ),
                on_host: origin.is_on_host(),
            },
            extent: Extent {
                addresses: start..start + size,
                origin,
            },
            freed: AtomicBool::new(false),
            _pages: None,
            shadow: None,
        }
    }

    /// Gives the bytes a device address, which must equal the host's modulo 16.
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
        self.extent.addresses.contains(&address) && !self.is_freed()
    }

    #[inline]
    pub fn is_freed(&self) -> bool {
        self.freed.load(Ordering::Relaxed)
    }

    pub fn mark_freed(&self) {
        self.freed.store(true, Ordering::Relaxed);
    }
}
