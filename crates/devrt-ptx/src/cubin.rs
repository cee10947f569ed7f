//! Reads NVIDIA's ELF images.

use crate::{Error, Program};

/// An ELF image for an NVIDIA GPU.
pub struct Cubin<'data>(std::marker::PhantomData<&'data [u8]>);

/// What NVIDIA's tools recorded about a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelInfo {
    pub name: String,
    pub registers: u32,
    /// Static shared memory per block.
    pub shared_bytes: u64,
    /// Stack per thread, callees included. `None` if recursion leaves it unknown.
    pub stack_bytes: Option<u32>,
}

impl<'data> Cubin<'data> {
    pub fn parse(_image: &'data [u8]) -> Result<Self, Error> {
        todo!()
    }

    /// The length of an image of which only the start is known, as in `cuModuleLoadData`.
    ///
    /// `prefix(n)` returns the image's first `n` bytes. It is asked only for bytes that the
    /// headers read so far promise, beginning with the four of the ELF magic number.
    pub fn length(_prefix: impl Fn(usize) -> &'data [u8]) -> Result<usize, Error> {
        todo!()
    }

    /// The compute capability: 80 for `sm_80`.
    pub fn architecture(&self) -> u32 {
        todo!()
    }

    /// The text of each PTX module that the image carries; none without line tables.
    pub fn ptx(&self) -> Vec<String> {
        todo!()
    }

    /// Parses and links the image's PTX, with source lines.
    pub fn program(&self) -> Result<Program, Error> {
        todo!()
    }

    pub fn kernels(&self) -> Vec<KernelInfo> {
        todo!()
    }

    /// The first value of a variable, such as `<kernel>_kernel_environment`, before relocation.
    pub fn symbol_bytes(&self, _name: &str) -> Option<&'data [u8]> {
        todo!()
    }
}
