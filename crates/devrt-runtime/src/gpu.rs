//! The real `Platform`: the C functions of `platform/`.

use core::ffi::c_char;

use crate::optimiser::Steering;
use crate::outlined::Function;
use crate::platform::{Lanes, Platform, Word};

unsafe extern "C" {
    safe fn gpu_clang_major() -> u32;
    safe fn gpu_is_amd() -> u32;
    safe fn gpu_is_debug() -> u32;
    safe fn gpu_sees_whole_program() -> u32;
    pub safe fn gpu_thread_id(dimension: u32) -> u32;
    pub safe fn gpu_block_size(dimension: u32) -> u32;
    pub safe fn gpu_block_id(dimension: u32) -> u32;
    pub safe fn gpu_grid_size(dimension: u32) -> u32;
    safe fn gpu_launch_id() -> u64;
    safe fn gpu_warp_size() -> u32;
    safe fn gpu_lane() -> u32;
    safe fn gpu_lanes_run_in_lockstep() -> u32;
    safe fn gpu_active_lanes() -> Lanes;
    pub safe fn gpu_ballot(lanes: Lanes, vote: u32) -> Lanes;
    safe fn gpu_all_agree(lanes: Lanes, vote: u32) -> u32;
    safe fn gpu_sync_lanes(lanes: Lanes);
    /// Only on AMD.
    pub safe fn gpu_permute(source: u32, value: u32) -> u32;
    safe fn gpu_shuffle(lanes: Lanes, value: u32, source: u32) -> u32;
    pub safe fn gpu_shuffle_down(lanes: Lanes, value: u32, delta: u32, width: u32) -> u32;
    safe fn gpu_join(low: u32, high: u32) -> u64;
    safe fn gpu_aligned_barrier();
    safe fn gpu_block_barrier();
    safe fn gpu_has_counted_barrier() -> u32;
    safe fn gpu_counted_barrier(threads: u32);
    safe fn gpu_fence_block();
    safe fn gpu_fence_device();
    safe fn gpu_fence_system();
    safe fn gpu_pause();
    fn gpu_load_u32(word: *mut u32) -> u32;
    fn gpu_load_u64(word: *mut u64) -> u64;
    fn gpu_store_u32(word: *mut u32, value: u32);
    fn gpu_store_u64(word: *mut u64, value: u64);
    fn gpu_fetch_add_u32(word: *mut u32, value: u32) -> u32;
    fn gpu_fetch_add_u64(word: *mut u64, value: u64) -> u64;
    fn gpu_compare_exchange_u32(word: *mut u32, old: u32, new: u32) -> u32;
    fn gpu_compare_exchange_u64(word: *mut u64, old: u64, new: u64) -> u64;
    safe fn gpu_is_private(pointer: *const u8) -> u32;
    safe fn gpu_is_shared(pointer: *const u8) -> u32;
    fn gpu_assume(condition: u32);
    safe fn gpu_black_box(value: u32) -> u32;
    safe fn gpu_escape(pointer: *const u8);
    safe fn gpu_unknown_effect();
    safe fn gpu_mask_address(function: Function, zero: u64) -> Function;
    safe fn gpu_malloc(size: usize) -> *mut u8;
    fn gpu_free(block: *mut u8);
    safe fn gpu_checked_block(size: usize) -> *mut u8;
    safe fn gpu_free_checked_block(block: *mut u8) -> usize;
    fn gpu_print(format: *const c_char, arguments: *const u64) -> i32;
    /// Only on AMD. A card ignores the message, and the emulator prints it.
    pub safe fn gpu_leave_message(format: *const c_char, arguments: *const u64);
    /// Only on AMD. They call the program's global constructors, or its destructors.
    pub safe fn gpu_run_constructors();
    pub safe fn gpu_run_destructors();
    safe fn gpu_trap() -> !;
    safe fn gpu_exit_thread() -> !;
    pub safe fn gpu_dynamic_shared() -> *mut u8;
    pub safe fn gpu_clock() -> u64;
    /// Ticks per second, or 0 if only the host knows.
    pub safe fn gpu_fixed_clock_rate() -> u64;
    /// C cannot say this either; the retargeter defines it.
    safe fn llvm_freeze_i32(value: u32) -> u32;
}

pub struct Gpu;

/// Calls the 32-bit or the 64-bit form of an atomic primitive.
macro_rules! by_width {
    ($narrow:ident, $wide:ident, $word:ident $(, $value:ident)*) => {
        W::truncate(if size_of::<W>() == 4 {
            $narrow($word.cast() $(, $value.into() as u32)*).into()
        } else {
            $wide($word.cast() $(, $value.into())*)
        })
    };
}

#[rustfmt::skip]
impl Steering for Gpu {
    fn freeze(value: u32) -> u32 { llvm_freeze_i32(value) }
    fn black_box(value: u32) -> u32 { gpu_black_box(value) }
    fn escape(pointer: *const u8) { gpu_escape(pointer) }
    fn unknown_effect() { gpu_unknown_effect() }
    fn mask_address(function: Function, zero: u64) -> Function { gpu_mask_address(function, zero) }

    unsafe fn assume(condition: bool) {
        // SAFETY: the contract is the caller's.
        unsafe { gpu_assume(condition.into()) }
    }
}

#[rustfmt::skip]
impl Platform for Gpu {
    fn clang_major() -> u32 { gpu_clang_major() }
    fn is_amd() -> bool { gpu_is_amd() != 0 }
    fn is_debug() -> bool { gpu_is_debug() != 0 }
    fn sees_whole_program() -> bool { gpu_sees_whole_program() != 0 }
    fn thread_id() -> u32 { gpu_thread_id(0) }
    fn block_size() -> u32 { gpu_block_size(0) }
    fn block_id() -> u32 { gpu_block_id(0) }
    fn grid_size() -> u32 { gpu_grid_size(0) }
    fn launch_id() -> u64 { gpu_launch_id() }
    fn warp_size() -> u32 { gpu_warp_size() }
    fn hardware_lane() -> u32 { gpu_lane() }
    fn lanes_run_in_lockstep() -> bool { gpu_lanes_run_in_lockstep() != 0 }
    fn active_lanes() -> Lanes { gpu_active_lanes() }
    fn sync_lanes(lanes: Lanes) { gpu_sync_lanes(lanes) }
    fn all_agree(lanes: Lanes, vote: bool) -> bool { gpu_all_agree(lanes, vote.into()) != 0 }
    fn ballot(lanes: Lanes, vote: bool) -> Lanes { gpu_ballot(lanes, vote.into()) }
    fn shuffle(lanes: Lanes, value: u32, source: u32) -> u32 { gpu_shuffle(lanes, value, source) }
    fn shuffle_down(lanes: Lanes, value: u32, delta: u32) -> u32 {
        gpu_shuffle_down(lanes, value, delta, gpu_warp_size())
    }
    fn join(low: u32, high: u32) -> u64 { gpu_join(low, high) }
    fn aligned_barrier() { gpu_aligned_barrier() }
    fn block_barrier() { gpu_block_barrier() }
    fn has_counted_barrier() -> bool { gpu_has_counted_barrier() != 0 }
    fn counted_barrier(threads: u32) { gpu_counted_barrier(threads) }
    fn fence_block() { gpu_fence_block() }
    fn fence_device() { gpu_fence_device() }
    fn fence_system() { gpu_fence_system() }
    fn pause() { gpu_pause() }
    fn is_private(pointer: *const u8) -> bool { gpu_is_private(pointer) != 0 }
    fn is_shared(pointer: *const u8) -> bool { gpu_is_shared(pointer) != 0 }
    fn malloc(size: usize) -> *mut u8 { gpu_malloc(size) }
    fn checked_block(size: usize) -> *mut u8 { gpu_checked_block(size) }
    fn free_checked_block(block: *mut u8) -> usize { gpu_free_checked_block(block) }
    fn trap() -> ! { gpu_trap() }
    fn exit_thread() -> ! { gpu_exit_thread() }

    fn thread_id_in_grid() -> u32 {
        let below = |outer: u32, dimension| {
            let block = outer.wrapping_mul(gpu_grid_size(dimension)).wrapping_add(gpu_block_id(dimension));
            block.wrapping_mul(gpu_block_size(dimension)).wrapping_add(gpu_thread_id(dimension))
        };
        below(below(below(0, 2), 1), 0)
    }

    unsafe fn load<W: Word>(word: *mut W) -> W {
        // SAFETY: the caller vouches for `word`, and the width chosen is `W`'s.
        unsafe { by_width!(gpu_load_u32, gpu_load_u64, word) }
    }

    unsafe fn store<W: Word>(word: *mut W, value: W) {
        // SAFETY: as in `load`.
        unsafe {
            if size_of::<W>() == 4 {
                gpu_store_u32(word.cast(), value.into() as u32);
            } else {
                gpu_store_u64(word.cast(), value.into());
            }
        }
    }

    unsafe fn fetch_add<W: Word>(word: *mut W, value: W) -> W {
        // SAFETY: as in `load`.
        unsafe { by_width!(gpu_fetch_add_u32, gpu_fetch_add_u64, word, value) }
    }

    unsafe fn compare_exchange<W: Word>(word: *mut W, old: W, new: W) -> W {
        // SAFETY: as in `load`.
        unsafe { by_width!(gpu_compare_exchange_u32, gpu_compare_exchange_u64, word, old, new) }
    }

    unsafe fn free(block: *mut u8) {
        // SAFETY: the contract is the caller's.
        unsafe { gpu_free(block) }
    }

    unsafe fn print(format: *const c_char, arguments: *const u64) -> i32 {
        // SAFETY: the contract is the caller's.
        unsafe { gpu_print(format, arguments) }
    }
}
