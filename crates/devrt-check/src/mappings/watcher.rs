//! How other checkers follow what becomes of the host's side of mappings.

use std::ops::Range;

use devrt_finding::Location;

use super::Mapped;

/// Each method does nothing by default, and may be called on any thread.
#[expect(unused_variables, reason = "the names are documentation")]
pub trait Watcher: Send + Sync {
    /// At the end of a launch, for each stretch of a mapping that it wrote in.
    fn kernel_wrote(&self, writes: &KernelWrites) {}

    /// Before the driver reads or writes the host's bytes, whether they are mapped or not. It is
    /// called on the thread that asked for the copy, after the work before it in its queue.
    fn copying(&self, copy: &HostCopy) {}

    /// After it has, on the same thread.
    fn copied(&self, copy: &HostCopy) {}

    /// After the copy back, if there is one. `directive` is unknown after `nowait`.
    fn unmapped(&self, mapped: &Mapped, directive: Option<&Location>) {}
}

/// Bit `i % 64` of word `i / 64` stands for the host's byte at `host.start + i`. Attached pointers
/// are left out.
pub struct KernelWrites<'a> {
    pub mapped: &'a Mapped,
    pub host: Range<u64>,
    pub written: &'a [u64],
    /// Those of `written` that now differ from the last copy, or that no copy has ever moved.
    pub changed: &'a [u64],
    /// Whether `changed` is just `written`, until [`Mappings::changes`](super::Mappings::changes).
    pub is_estimate: bool,
    /// One of the launch's writes to this stretch.
    pub write: &'a Location,
}

/// A copy between the device and the host's own memory.
#[derive(Clone, Copy, Debug)]
pub struct HostCopy {
    pub direction: Direction,
    pub host: u64,
    pub device: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    ToDevice,
    ToHost,
}
