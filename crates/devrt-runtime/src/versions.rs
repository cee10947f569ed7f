//! What differs between versions of LLVM, beyond the entry points of `entry/versions.rs`.

use crate::platform::Platform;
use crate::storage::Slot;

/// Device memory that the host prepares afresh for each launch that needs it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Launch(*mut u8);

impl Launch {
    /// LLVM 23 lets any function ask about the launch's `dyn_groupprivate` memory.
    pub fn is_always_needed<P: Platform>() -> bool {
        P::clang_major() >= 23
    }

    /// Whether the host passed one at all.
    pub fn exists(self) -> bool {
        !self.0.is_null() && self.0.addr() != usize::MAX
    }

    /// The records of a teams reduction, not zeroed.
    pub fn reduction_buffer<P: Platform>(self) -> *mut u8 {
        self.field(if P::clang_major() >= 23 { 0 } else { 8 }).get()
    }

    /// A zeroed word for the whole grid.
    pub fn teams_done<P: Platform>(self) -> &'static Slot<u32> {
        self.field(if P::clang_major() >= 23 { 16 } else { 0 })
    }

    /// A second one, before LLVM 23. From then on each team has its own record and none is needed.
    pub fn teams_arrived(self) -> &'static Slot<u32> {
        self.field(4)
    }

    /// From LLVM 23: the bytes asked for by `dyn_groupprivate`.
    pub fn groupprivate_size(self) -> usize {
        self.field::<u32>(20).get() as usize
    }

    /// From LLVM 23: `None` if those bytes are in shared memory, else null or where those of all
    /// teams are.
    pub fn groupprivate_fallback(self) -> Option<*mut u8> {
        (self.field::<u8>(24).get() != 0).then(|| self.field(8).get())
    }

    fn field<T>(self, offset: usize) -> &'static Slot<T> {
        // SAFETY: a `Launch` comes only from the host library of this version, and is read only by
        // kernels for which it made one.
        unsafe { &*self.0.add(offset).cast() }
    }
}

#[cfg(test)]
impl Launch {
    pub fn at(words: &'static [Slot<u64>; 4]) -> Self {
        Self(words.as_ptr().cast_mut().cast())
    }
}
