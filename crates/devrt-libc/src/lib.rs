//! The part of the C and C++ libraries that GPU code gets from devrt: strings, complex numbers, and
//! the ways in which a hardened program stops.
//!
//! With `--cfg gpu` (see `build.rs`) the crate is that library. Compiled normally, it hands the IR
//! and `platform/libc.c` to the builder, and tests its mathematics against the host's.
//!
//! Invariants:
//! - Every name that a program can call is weak, and none calls another by that name. So each can
//!   be replaced on its own.
//! - It needs only a way to print, and `malloc`: no other part of the runtime, and no maths library.
//! - A loop advances an index, never a pointer or a slice's iterator. With LTO, clang 22's OpenMPOpt
//!   pass can take a moving pointer to stand still, and delete the stores to all later elements.
//!   `library_at_stops.cpp` shows that.
#![cfg_attr(not(test), no_std)]
#![allow(clippy::needless_range_loop)]

#[cfg(any(gpu, test))]
mod complex;
#[cfg(any(gpu, test))]
mod real;

#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod gpu;
#[cfg(gpu)]
mod text;

/// The library as unoptimised LLVM IR for the host.
#[cfg(not(gpu))]
pub const HOST_IR: &str = include_str!(concat!(env!("OUT_DIR"), "/libc.ll"));

/// The C source that completes [`HOST_IR`], for either vendor.
pub const PLATFORM_SOURCE: &str = include_str!("../platform/libc.c");

/// The start of every name by which the two call each other.
pub const PRIVATE_PREFIX: &str = "__devrt_libc_";
