//! The `omp_*` routines for threads, teams, devices, affinity and time.

use core::ffi::c_char;

use super::{Text, role};
use crate::affinity::{self, Output};
use crate::controls::{self, Controls};
use crate::environment::device;
use crate::gpu::{Gpu, gpu_clock, gpu_fixed_clock_rate};
use crate::optimiser;
use crate::platform::Platform;
use crate::storage::Slot;

placed! {
    /// One value for the device, as OpenMP says. Teams start from the host, so they only read back.
    "common" static MAX_TEAMS: Slot<u32>;
    "common" static TEAMS_THREAD_LIMIT: Slot<u32>;
}

const INVALID_DEVICE: i32 = -2;

#[inline(always)]
fn controls() -> Controls {
    controls::current::<Gpu>(role())
}

#[inline(always)]
fn is_in_active_region() -> bool {
    role().outermost_team_size::<Gpu>() > 1
}

fn seconds_per_tick() -> f64 {
    let fixed = gpu_fixed_clock_rate();
    1.0 / (if fixed != 0 {
        fixed
    } else {
        device().clock_rate.max(1)
    }) as f64
}

export! {
    "inline" fn omp_get_thread_num() -> u32 { role().thread_number::<Gpu>() }
    "inline" fn omp_get_num_threads() -> u32 { role().team_size::<Gpu>() }
    "inline" fn omp_get_level() -> u32 { role().level::<Gpu>() }
    "inline" fn omp_get_active_level() -> u32 { is_in_active_region().into() }
    "inline" fn omp_in_parallel() -> u32 { is_in_active_region().into() }
    "inline" fn omp_get_supported_active_levels() -> u32 { 1 }
    "inline" fn omp_get_cancellation() -> u32 { 0 }
    "inline" fn omp_get_num_procs() -> u32 { Gpu::block_size() }
    fn omp_get_thread_limit() -> u32 { role().thread_limit::<Gpu>() }

    fn omp_get_ancestor_thread_num(level: i32) -> i32 {
        role().ancestor::<Gpu>(level).map_or(-1, |ancestor| ancestor.rank as i32)
    }

    fn omp_get_team_size(level: i32) -> i32 {
        role().ancestor::<Gpu>(level).map_or(-1, |ancestor| ancestor.count as i32)
    }

    fn omp_get_max_threads() -> u32 {
        controls().threads().unwrap_or_else(|| role().thread_limit::<Gpu>())
    }

    fn omp_set_num_threads(threads: i32) {
        controls::change::<Gpu>(|controls| controls.with_threads(threads));
    }

    fn omp_get_dynamic() -> u32 { controls().is_dynamic().into() }

    fn omp_set_dynamic(dynamic: i32) {
        controls::change::<Gpu>(|controls| controls.with_dynamic(dynamic != 0));
    }

    fn omp_get_max_active_levels() -> u32 { controls().allows_active_level().into() }

    fn omp_set_max_active_levels(levels: i32) {
        if levels >= 0 {
            controls::change::<Gpu>(|controls| controls.with_active_level(levels > 0));
        }
    }

    fn omp_get_nested() -> u32 { 0 }

    fn omp_set_nested(nested: i32) {
        if nested != 0 {
            controls::change::<Gpu>(|controls| controls.with_active_level(true));
        }
    }

    fn omp_get_schedule(kind: &mut u32, chunk: &mut u32) {
        optimiser::forbid_spmd_conversion::<Gpu>();
        (*kind, *chunk) = (controls().schedule_with_modifier(), controls().chunk());
    }

    fn omp_set_schedule(kind: u32, chunk: i32) {
        controls::change::<Gpu>(|controls| controls.with_schedule(kind, chunk));
    }

    fn omp_get_team_num() -> u32 { Gpu::block_id() }
    fn omp_get_num_teams() -> u32 { Gpu::grid_size() }
    fn omp_get_max_teams() -> u32 { MAX_TEAMS.get() }
    fn omp_set_num_teams(teams: i32) { MAX_TEAMS.set(teams.max(0) as u32) }
    fn omp_get_teams_thread_limit() -> u32 { TEAMS_THREAD_LIMIT.get() }
    fn omp_set_teams_thread_limit(limit: i32) { TEAMS_THREAD_LIMIT.set(limit.max(0) as u32) }

    /// Threads are not bound, so there are no places.
    "inline" fn omp_get_proc_bind() -> u32 { 0 }
    "inline" fn omp_get_num_places() -> u32 { 0 }
    "inline" fn omp_get_place_num() -> i32 { -1 }
    "inline" fn omp_get_partition_num_places() -> u32 { 0 }
    fn omp_get_place_num_procs(_place: i32) -> u32 { 0 }
    fn omp_get_place_proc_ids(_place: i32, _ids: *mut i32) {}
    fn omp_get_partition_place_nums(_places: *mut i32) {}

    fn omp_is_initial_device() -> u32 { 0 }
    fn omp_get_device_num() -> u32 { device().device_number }
    fn omp_get_num_devices() -> u32 { device().device_count }
    fn omp_get_initial_device() -> u32 { device().device_count }

    /// OpenMP leaves these four unspecified on a device, which can reach no other.
    fn omp_get_default_device() -> u32 { device().device_number }
    fn omp_set_default_device(_device: i32) {}
    fn omp_get_device_from_uid(_uid: Text) -> i32 { INVALID_DEVICE }
    fn omp_get_uid_from_device(_device: i32) -> *const c_char { core::ptr::null() }

    fn omp_get_wtick() -> f64 { seconds_per_tick() }
    fn omp_get_wtime() -> f64 { gpu_clock() as f64 * seconds_per_tick() }
}

/// `omp.h` renames these three for C and C++.
macro_rules! affinity_routines {
    ($($set:ident $get:ident $capture:ident;)*) => {$(export! {
        fn $set(format: Text) {
            optimiser::forbid_spmd_conversion::<Gpu>();
            affinity::set_format(format.bytes());
        }

        fn $get(buffer: *mut u8, size: usize) -> usize {
            fill(buffer, size, |output| output.write(affinity::format()))
        }

        fn $capture(buffer: *mut u8, size: usize, format: Text) -> usize {
            capture(buffer, size, format)
        }
    })*};
}

affinity_routines! {
    omp_set_affinity_format omp_get_affinity_format omp_capture_affinity;
    ompc_set_affinity_format ompc_get_affinity_format ompc_capture_affinity;
}

#[inline(never)]
pub fn capture(buffer: *mut u8, size: usize, format: Text) -> usize {
    fill(buffer, size, |output| {
        affinity::expand::<Gpu>(format.bytes(), output)
    })
}

fn fill(buffer: *mut u8, size: usize, write: impl FnOnce(&mut Output)) -> usize {
    optimiser::forbid_spmd_conversion::<Gpu>();
    let buffer = if buffer.is_null() {
        &mut []
    } else {
        // SAFETY: the user passes a buffer and its size, or null.
        unsafe { core::slice::from_raw_parts_mut(buffer, size) }
    };
    let mut output = Output::new(buffer);
    write(&mut output);
    output.finish()
}
