//! The entry points that only some versions of LLVM call. `crate::versions` has the layouts.
//!
//! Where two versions give one name different types, the name here ends in `$tag`, and
//! `devrt-retarget` exports it without that if the builder passes the tag.

use super::{At, loops, regions};
use crate::gpu::{Gpu, gpu_dynamic_shared};
use crate::outlined::{Argument, Function, Wrapper};
use crate::platform::Platform;
use crate::reduction::{GatherWarps, List, Shuffle};
use crate::role::Hint;
use crate::teams_reduction::{Reduction, Transfer};
use crate::{host_call, kernel, optimiser};

#[unsafe(export_name = "__kmpc_parallel_51$before22")]
#[unsafe(link_section = "inline")]
extern "C" fn parallel_51(
    _: At,
    hint: Hint,
    condition: i32,
    threads: i32,
    bind: i32,
    body: Function,
    wrapper: Option<Wrapper>,
    arguments: *const Argument,
    count: usize,
) {
    if optimiser::seems_to_recurse::<Gpu>(bind) {
        parallel_51(
            None, hint, condition, threads, bind, body, wrapper, arguments, count,
        );
        Gpu::trap();
    }
    regions::start(
        hint, condition, threads, bind, body, wrapper, arguments, count, 0,
    );
}

#[unsafe(export_name = "__kmpc_parallel_60$from22")]
#[unsafe(link_section = "inline")]
extern "C" fn parallel_60(
    _: At,
    hint: Hint,
    condition: i32,
    threads: i32,
    bind: i32,
    body: Function,
    wrapper: Option<Wrapper>,
    arguments: *const Argument,
    count: usize,
    strict: i32,
) {
    if optimiser::seems_to_recurse::<Gpu>(bind) {
        parallel_60(
            None, hint, condition, threads, bind, body, wrapper, arguments, count, strict,
        );
        Gpu::trap();
    }
    regions::start(
        hint, condition, threads, bind, body, wrapper, arguments, count, strict,
    );
}

/// Flang's loops. LLVM 22 added a promise that no thread has two iterations, which is not needed.
macro_rules! callback_loops {
    ($tag:literal $extra:tt $($type:ty: $threads:ident $teams:ident $both:ident;)*) => {$(
        callback_loops!(@one $tag $extra $threads $type, among_threads, threads, chunk);
        callback_loops!(@one $tag $extra $teams $type, among_teams, chunk);
        callback_loops!(@one $tag $extra $both $type, among_all, threads, team_chunk, thread_chunk);
    )*};
    (@one $tag:literal [$($extra:ty)?] $name:ident $type:ty, $run:ident $(, $size:ident)*) => {
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($name), "$", $tag))]
            #[unsafe(link_section = "inline")]
            extern "C" fn entry(_: At, body: loops::Body<$type>, argument: Argument, trips: $type $(, $size: $type)* $(, _: $extra)?) {
                loops::$run(body, argument, trips $(, $size)*);
            }
        };
    };
    ($($tag:literal $extra:tt),*) => {$(
        callback_loops!($tag $extra
            i32: __kmpc_for_static_loop_4 __kmpc_distribute_static_loop_4 __kmpc_distribute_for_static_loop_4;
            u32: __kmpc_for_static_loop_4u __kmpc_distribute_static_loop_4u __kmpc_distribute_for_static_loop_4u;
            i64: __kmpc_for_static_loop_8 __kmpc_distribute_static_loop_8 __kmpc_distribute_for_static_loop_8;
            u64: __kmpc_for_static_loop_8u __kmpc_distribute_static_loop_8u __kmpc_distribute_for_static_loop_8u;
        );
    )*};
}
callback_loops!("before22" [], "from22" [u8]);

// Up to LLVM 22.
export! {
    fn __kmpc_reduction_get_fixed_buffer() -> *mut u8 {
        kernel::launch().reduction_buffer::<Gpu>()
    }

    "inline" fn __kmpc_nvptx_teams_reduce_nowait_v2(
        _: At, buffer: *mut u8, records: u32, _size: u64, list: List, shuffle: Shuffle, _: GatherWarps,
        store: Transfer, combine: Transfer, load: Transfer, load_and_combine: Transfer,
    ) -> u32 {
        let (launch, limit) = (kernel::launch(), Some((records, combine)));
        Reduction { launch, buffer, limit, list, shuffle, store, load, load_and_combine }.run::<Gpu>().into()
    }
}

/// `__llvm_omp_host_call`, by way of `platform/host_call.c`. LLVM 22 alone serves it.
#[unsafe(export_name = "devrt_host_call$host_call")]
#[unsafe(link_section = "apart")]
extern "C" fn call_host(function: *const u8, data: *const u8, size: usize) -> u64 {
    let data = match size {
        0 => &[],
        // SAFETY: the user passes `size` bytes at `data`.
        _ => unsafe { core::slice::from_raw_parts(data, size) },
    };
    host_call::call::<Gpu>(function.addr() as u64, data)
}

const DEFAULT_MEMORY_SPACE: usize = 99;
const CONTENTION_GROUP_MEMORY_SPACE: usize = 5;

// From LLVM 23.
export! {
    "inline" fn __kmpc_gpu_xteam_reduce_nowait(
        _: At, list: List, shuffle: Shuffle, _: GatherWarps, store: Transfer, load: Transfer, load_and_combine: Transfer,
    ) -> u32 {
        let launch = kernel::launch();
        let buffer = launch.reduction_buffer::<Gpu>();
        Reduction { launch, buffer, limit: None, list, shuffle, store, load, load_and_combine }.run::<Gpu>().into()
    }

    fn omp_get_dyn_gprivate_ptr(offset: usize, _access: u32) -> *mut u8 {
        groupprivate().map_or(core::ptr::null_mut(), |(start, ..)| start.wrapping_add(offset))
    }

    fn omp_get_dyn_gprivate_nofb_ptr(offset: usize, _access: u32) -> *mut u8 {
        gpu_dynamic_shared().wrapping_add(offset)
    }

    fn omp_get_dyn_gprivate_size(_access: u32) -> usize {
        groupprivate().map_or(0, |(_, size, _)| size)
    }

    fn omp_get_dyn_gprivate_memspace(_access: u32) -> usize {
        groupprivate().map_or(0, |(.., space)| space)
    }
}

/// The start, size and memory space of the team's `dyn_groupprivate` memory, if it has any.
fn groupprivate() -> Option<(*mut u8, usize, usize)> {
    let launch = kernel::launch_if_any::<Gpu>()?;
    let size = Some(launch.groupprivate_size()).filter(|&size| size != 0)?;
    match launch.groupprivate_fallback() {
        None => Some((gpu_dynamic_shared(), size, CONTENTION_GROUP_MEMORY_SPACE)),
        Some(all) if all.is_null() => None,
        Some(all) => Some((
            all.wrapping_add(size * Gpu::block_id() as usize),
            size,
            DEFAULT_MEMORY_SPACE,
        )),
    }
}
