//! One shared library that exports both vendors' driver APIs.
//!
//! `libcuda.so` and `libhsa-runtime64.so` are links to it. So `devrt` carries the emulator once, and
//! a process that opens both names has one emulator and one checker.

extern crate devrt_cuda;
extern crate devrt_hsa;
